/* The rules of `diff`: any text is refused with a reason, or gives a rule that equal runs pass. */
#include "analysis/diff/rule.h"
#include "base/text.h"
#include "fuzz/analyses.h"

#include <math.h>

static bool is_sound(const struct flp_diff_rule *rule)
{
    return rule->measure < FLP_DIFF_MEASURES && memchr(rule->name, 0, sizeof rule->name) &&
           isfinite(rule->limit) && (rule->is_above ? rule->limit >= 0 : rule->limit <= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = flp_text_copy((struct flp_bytes){ data, size });
    struct flp_diff_rule rule;
    struct flp_error err = { "" };
    if (text &&
        (flp_diff_rule_parse(&rule, text, &err) == FLP_OK ? !is_sound(&rule) : !*err.message))
        abort();
    free(text);
    return 0;
}
