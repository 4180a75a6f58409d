/* Repeats a macro for registers 0 to 15, or 16 to 31. */
#ifndef LSM_BACKEND_REGISTER_NUMBERS_H
#define LSM_BACKEND_REGISTER_NUMBERS_H

#define LSM_EIGHT(each, a, b, c, d, e, f, g, h)                                                    \
    each(a) each(b) each(c) each(d) each(e) each(f) each(g) each(h)
#define LSM_LOWER_REGISTERS(each)                                                                  \
    LSM_EIGHT(each, 0, 1, 2, 3, 4, 5, 6, 7) LSM_EIGHT(each, 8, 9, 10, 11, 12, 13, 14, 15)
#define LSM_UPPER_REGISTERS(each)                                                                  \
    LSM_EIGHT(each, 16, 17, 18, 19, 20, 21, 22, 23) LSM_EIGHT(each, 24, 25, 26, 27, 28, 29, 30, 31)

#endif
