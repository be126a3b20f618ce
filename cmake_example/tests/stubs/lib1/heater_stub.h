/* Understudy stub header, format 1. Each sync rewrites it: edit the .c file instead.
 * Source: lib1/heater.c
 */
#ifndef UTBOT_HEATER_STUB_H_D587C4
#define UTBOT_HEATER_STUB_H_D587C4

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

#include "../../../lib1/heater.h"
#include <stdio.h>

/* stub heater_set_power 1 63010819 2c570f56 a75829ab,206c5d63 */
extern int heater_set_power_symbolic;

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
