/* Comparing names in any letter case. */
#ifndef LSM_UTIL_NAMES_H
#define LSM_UTIL_NAMES_H

#include <stdbool.h>

/* Not tolower, whose answer depends on the locale. */
static inline int ascii_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static inline bool same_name(const char *left, const char *right) {
    for (; ascii_lower(*left) == ascii_lower(*right); left++, right++)
        if (*left == '\0')
            return true;
    return false;
}

#endif
