#include "base/secrets.h"

#include "base/ascii.h"

#include <strings.h>

#define MASK_BYTES 3
#define MAX_PORT_DIGITS 5
#define SPACES " \t\r\n"

/* How a name ends, in any case. Those of the second list mean other things outside a URL. */
static const char *const secret_endings[] = {
    "password",   "passwd",     "passphrase", "pw",          "pwd",           "secret",
    "token",      "apikey",     "api-key",    "api_key",     "secret-key",    "secret_key",
    "access-key", "access_key", "credential", "credentials", "authorization",
};
static const char *const secret_endings_in_urls[] = { "key", "pass", "auth", "sig", "signature" };

struct stretch {
    const char *start, *end;
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_letter(char c)
{
    return is_upper(c) || (c >= 'a' && c <= 'z');
}

static bool is_of_name(char c)
{
    return is_letter(c) || flp_is_digit((uint8_t)c) || c == '-' || c == '_' || c == '.';
}

static const char *skip_all(const char *at, const char *end, const char *set)
{
    while (at < end && is_one_of(*at, set))
        at++;
    return at;
}

static const char *skip_until(const char *at, const char *end, const char *set)
{
    while (at < end && !is_one_of(*at, set))
        at++;
    return at;
}

/* A short ending counts only as a word of its own: "user-pw" and "userPw", but not "bpw". */
static bool has_ending(struct stretch name, const char *const *endings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t size = strlen(endings[i]);
        if (size > (size_t)(name.end - name.start))
            continue;
        const char *ending = name.end - size;
        if (strncasecmp(ending, endings[i], size) == 0 &&
            (size > 4 || ending == name.start || !is_letter(ending[-1]) ||
             (is_upper(ending[0]) && !is_upper(ending[-1]))))
            return true;
    }
    return false;
}

static bool names_a_secret(struct stretch name, bool in_url)
{
    return has_ending(name, secret_endings, FLP_COUNT(secret_endings)) ||
           (in_url && has_ending(name, secret_endings_in_urls, FLP_COUNT(secret_endings_in_urls)));
}

static bool is_port(const char *at, const char *end)
{
    const char *after = skip_all(at, end, "0123456789");
    if (after == at || after - at > MAX_PORT_DIGITS || after == end)
        return false;
    /* These two may part the URLs of a list, and may also stand in a password. */
    const char *stop = is_one_of(*after, ",;") ? skip_until(after, end, "@/" SPACES) : after;
    return is_one_of(*after, "/?,;") && (stop == end || *stop != '@');
}

/* `at` follows "://". People leave `@` and `/` in passwords unescaped, and players accept it. */
static struct stretch password_in_url(const char *at, const char *end)
{
    const struct stretch none = { at, at };
    const char *colon = skip_until(at, end, ":/[" SPACES);
    if (colon == end || *colon != ':' || is_port(colon + 1, end))
        return none;
    struct stretch password = { colon + 1, colon + 1 };
    for (at = password.start; at < end && !is_one_of(*at, SPACES); at++) {
        if (*at == '@')
            password.end = at;
        else if (*at == '/' && (password.end > password.start || at[-1] == ':'))
            break;
    }
    return password.end > password.start ? password : none;
}

static struct stretch value_at(const char *at, const char *end, const char *stops)
{
    const char *quote = at < end && *at == '\\' ? at + 1 : at;
    if (quote == end || !is_one_of(*quote, "\"'")) {
        const char *stop = at;
        while (stop < end && !is_one_of(*stop, stops))
            stop += *stop == '\\' && stop + 1 < end ? 2 : 1;
        return (struct stretch){ at, stop };
    }
    const char *stop = quote + 1;
    while (stop < end && *stop != *quote)
        stop += quote == at && *stop == '\\' && stop + 1 < end ? 2 : 1;
    return (struct stretch){ quote + 1, stop };
}

/* What follows a secret's name: "=X", " X" after a flag, "\": \"X\"" in JSON, or the rest of an
 * Authorization header. A bare "token: X" is as likely to be prose. */
static struct stretch value_after(struct stretch name, const char *end, bool in_url)
{
    const char *unquoted = skip_all(name.end, end, "\\\"'");
    const char *sign = skip_all(unquoted, end, " ");
    const char *value = sign < end ? skip_all(sign + 1, end, " ") : end;
    if (sign < end && *sign == '=')
        return in_url ? value_at(sign + 1, end, "&#\"'" SPACES) : value_at(value, end, SPACES);
    if (sign < end && *sign == ':' && unquoted > name.end)
        return value_at(value, end, ",}" SPACES);
    if (sign < end && *sign == ':' && has_ending(name, (const char *[]){ "authorization" }, 1))
        return value_at(value, end, "\"'\r\n");
    if (*name.start == '-' && sign > unquoted && sign < end && *sign != '-')
        return value_at(sign, end, SPACES);
    return (struct stretch){ name.end, name.end };
}

/* GStreamer's sources take "proxy=user:password@host" without a scheme. */
static bool names_a_proxy(struct stretch name, const char *end)
{
    return name.end < end && *name.end == '=' && has_ending(name, (const char *[]){ "proxy" }, 1);
}

/* Spares most words the search through the endings. */
static bool may_have_value(struct stretch name, const char *end)
{
    const char *sign = skip_all(name.end, end, "\\\"' ");
    return sign < end && (*sign == '=' || *sign == ':' || *name.start == '-');
}

/* The first secret from `at` on, or an empty stretch at the end. */
static struct stretch next_secret(const char *at, const char *end)
{
    for (bool in_url = false; at < end;) {
        struct stretch name = { at, at }, secret = { at + 1, at + 1 };
        while (name.end < end && is_of_name(*name.end))
            name.end++;
        if (end - at >= 3 && memcmp(at, "://", 3) == 0)
            secret = password_in_url(at + 3, end);
        else if (names_a_proxy(name, end))
            secret = password_in_url(name.end + 1, end);
        else if (name.end > at)
            secret = may_have_value(name, end) && names_a_secret(name, in_url)
                         ? value_after(name, end, in_url)
                         : (struct stretch){ name.end, name.end };
        if (secret.end > secret.start)
            return secret;
        in_url = *at == '?' || *at == '&';
        at = secret.end;
    }
    return (struct stretch){ end, end };
}

static size_t put_mask(char *at, size_t secret_size)
{
    const size_t size = FLP_MIN(secret_size, MASK_BYTES);
    memset(at, '*', size);
    return size;
}

size_t flp_mask_secrets(char *text, size_t size)
{
    if (size == 0 ||
        (!memchr(text, '=', size) && !memchr(text, ':', size) && !memchr(text, '-', size)))
        return size;
    char *out = text;
    for (const char *at = text, *end = text + size; at < end;) {
        const struct stretch secret = next_secret(at, end);
        memmove(out, at, (size_t)(secret.start - at));
        out += secret.start - at;
        out += put_mask(out, (size_t)(secret.end - secret.start));
        at = secret.end;
    }
    return (size_t)(out - text);
}

static void mask(char *text, bool whole)
{
    text[whole ? put_mask(text, strlen(text)) : flp_mask_secrets(text, strlen(text))] = '\0';
}

void flp_mask_pair(char *key, char *value)
{
    mask(value, names_a_secret((struct stretch){ key, key + strlen(key) }, false));
    mask(key, false);
}

static struct stretch leading_name(const char *text)
{
    struct stretch name = { text, text };
    while (is_of_name(*name.end))
        name.end++;
    return name;
}

static enum flp_argument_lead lead_of(const char *argument, bool is_assignment)
{
    const struct stretch name = leading_name(argument);
    if (is_assignment)
        return name.end[1] ? FLP_LEAD_NONE : FLP_LEAD_SIGN;
    if (*name.end || !names_a_secret(name, false))
        return FLP_LEAD_NONE;
    return *argument == '-' ? FLP_LEAD_FLAG : FLP_LEAD_NAME;
}

enum flp_argument_lead flp_mask_argument(enum flp_argument_lead lead, char *argument)
{
    const struct stretch name = leading_name(argument);
    const bool is_assignment =
        *name.end == '=' &&
        (name.end == argument ? lead == FLP_LEAD_NAME : names_a_secret(name, false));
    if (lead == FLP_LEAD_SIGN || (lead == FLP_LEAD_FLAG && strncmp(argument, "--", 2) != 0)) {
        mask(argument, true);
        return FLP_LEAD_NONE;
    }
    const enum flp_argument_lead next = lead_of(argument, is_assignment);
    mask(is_assignment ? argument + (name.end - name.start) + 1 : argument, is_assignment);
    return next;
}
