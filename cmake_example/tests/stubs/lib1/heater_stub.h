/* clang-format off */
/* Understudy stub header, format 2. Each sync rewrites it: edit the .c file instead.
 * Source: lib1/heater.c
 */
/* checksum=91418b81 */
#ifndef UTBOT_HEATER_STUB_H_D587C4
#define UTBOT_HEATER_STUB_H_D587C4

#include "../utbot.h"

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

/* stub heater_set_power 1 63010819 2c570f56 a75829ab,abc93af9 checksum=b5fbccd7 */
extern int heater_set_power_symbolic;
#ifndef heater_set_power_stub
#define heater_set_power_stub utbot_state_heater_set_power
struct utbot_calls_heater_set_power {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int percent; } history[UTBOT_CAPACITY];
    int (*handler)(int);
    int results[UTBOT_CAPACITY];
};
extern struct utbot_calls_heater_set_power utbot_state_heater_set_power;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_heater_set_power utbot_state_heater_set_power;
UTBOT_INITIAL(of_heater_set_power, heater_set_power_symbolic)
UTBOT_REGISTER(of_heater_set_power, UTBOT_SAVE(of_heater_set_power, heater_set_power_symbolic), UTBOT_RESTORE(of_heater_set_power, heater_set_power_symbolic) UTBOT_ZERO(utbot_state_heater_set_power))
UTBOT_SEQUENCE(__extension__, heater_set_power_symbolic)
#define UTBOT_ENTER_heater_set_power UTBOT_RECORD(utbot_state_heater_set_power, UTBOT_KEEP(percent, percent)) if (utbot_stub->handler) { return utbot_stub->handler(percent); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_heater_set_power UTBOT_REPLAY(heater_set_power_symbolic)
#endif

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
