/* Understudy stub header, format 1. Each sync rewrites it: edit the .c file instead.
 * Source: main.c
 */
#ifndef UTBOT_MAIN_STUB_H_3C5C81
#define UTBOT_MAIN_STUB_H_3C5C81

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

#include "thermostat.h"

/* stub main 1 81098393 3d330cb7 bd38a9ca,5a27240f */
extern int main_symbolic;

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
