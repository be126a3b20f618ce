/* Understudy stub header, format 1. Each sync rewrites it: edit the .c file instead.
 * Source: lib2/thermostat.c
 */
#ifndef UTBOT_THERMOSTAT_STUB_H_DFA2D1
#define UTBOT_THERMOSTAT_STUB_H_DFA2D1

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

#include "../../../lib2/thermostat.h"
#include "heater.h"
#include "sensor.h"

/* stub thermostat_step 1 e5889f93 ec52fd1e 820fe6c2,da795ca7 */
extern thermostat_state thermostat_step_symbolic;

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
