#include "base/pattern.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): the pattern sets the depth, and the name does not. */

static bool is_group(const char *term)
{
    return strchr("@?+", term[0]) && term[1] == '(';
}

static bool ends_choice(const char *pattern)
{
    return !*pattern || *pattern == '|' || *pattern == ')';
}

static const char *after_term(const char *term)
{
    if (*term == '[')
        return strchr(term, ']') + 1;
    if (!is_group(term))
        return term + 1;
    for (term += 2; *term != ')';)
        term = after_term(term);
    return term + 1;
}

static bool takes_character(const char *term, char character)
{
    if (*term != '[')
        return *term == character;
    for (term++; *term != ']'; term++) {
        const char first = *term;
        term += term[1] == '-' && term[2] != ']' ? 2 : 0;
        if (character >= first && character <= *term)
            return true;
    }
    return false;
}

static bool choice_fits(const char *choice, const char *text, size_t size);

static bool group_fits(const char *group, const char *text, size_t size)
{
    if (*group == '+') {
        size_t taken = 0;
        while (taken < size && takes_character(group + 2, text[taken]))
            taken++;
        return size > 0 && taken == size;
    }
    for (const char *at = group + 1; *at != ')';) {
        if (choice_fits(++at, text, size))
            return true;
        while (!ends_choice(at))
            at = after_term(at);
    }
    return *group == '?' && size == 0;
}

static bool choice_fits(const char *choice, const char *text, size_t size)
{
    for (; !ends_choice(choice) && *choice != '*' && !is_group(choice); text++, size--) {
        if (size == 0 || !takes_character(choice, *text))
            return false;
        choice = after_term(choice);
    }
    if (ends_choice(choice))
        return size == 0;
    const char *rest = after_term(choice);
    for (size_t taken = 0; taken <= size; taken++)
        if (choice_fits(rest, text + taken, size - taken) &&
            (*choice == '*' || group_fits(choice, text, taken)))
            return true;
    return false;
}

/* NOLINTEND(misc-no-recursion) */

bool flp_pattern_fits(const char *pattern, const char *name)
{
    return choice_fits(pattern, name, strlen(name));
}
