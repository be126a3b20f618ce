/* clang-format off */
/* Understudy stub header, format 2. Each sync rewrites it: edit the .c file instead.
 * Source: lib2/thermostat.c
 */
/* checksum=22e2a56c */
#ifndef UTBOT_THERMOSTAT_STUB_H_DFA2D1
#define UTBOT_THERMOSTAT_STUB_H_DFA2D1

#include "../utbot.h"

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

/* stub thermostat_step 1 e5889f93 ec52fd1e 820fe6c2,4187a076 checksum=5fd0e117 */
extern thermostat_state thermostat_step_symbolic;
#ifndef thermostat_step_stub
#define thermostat_step_stub utbot_state_thermostat_step
struct utbot_calls_thermostat_step {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int target_celsius; } history[UTBOT_CAPACITY];
    thermostat_state (*handler)(int);
    thermostat_state results[UTBOT_CAPACITY];
};
extern struct utbot_calls_thermostat_step utbot_state_thermostat_step;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_thermostat_step utbot_state_thermostat_step;
UTBOT_INITIAL(of_thermostat_step, thermostat_step_symbolic)
UTBOT_REGISTER(of_thermostat_step, UTBOT_SAVE(of_thermostat_step, thermostat_step_symbolic), UTBOT_RESTORE(of_thermostat_step, thermostat_step_symbolic) UTBOT_ZERO(utbot_state_thermostat_step))
UTBOT_SEQUENCE(__extension__, thermostat_step_symbolic)
#define UTBOT_ENTER_thermostat_step UTBOT_RECORD(utbot_state_thermostat_step, UTBOT_KEEP(target_celsius, target_celsius)) if (utbot_stub->handler) { return utbot_stub->handler(target_celsius); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_thermostat_step UTBOT_REPLAY(thermostat_step_symbolic)
#endif

/* stub thermostat_override 1 89571231 4416a4bf fdabfe5d,7feb8a13 checksum=6c8adad7 */
extern int thermostat_override_symbolic;
#ifndef thermostat_override_stub
#define thermostat_override_stub utbot_state_thermostat_override
struct utbot_calls_thermostat_override {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int percent; } history[UTBOT_CAPACITY];
    int (*handler)(int);
    int results[UTBOT_CAPACITY];
};
extern struct utbot_calls_thermostat_override utbot_state_thermostat_override;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_thermostat_override utbot_state_thermostat_override;
UTBOT_INITIAL(of_thermostat_override, thermostat_override_symbolic)
UTBOT_REGISTER(of_thermostat_override, UTBOT_SAVE(of_thermostat_override, thermostat_override_symbolic), UTBOT_RESTORE(of_thermostat_override, thermostat_override_symbolic) UTBOT_ZERO(utbot_state_thermostat_override))
UTBOT_SEQUENCE(__extension__, thermostat_override_symbolic)
#define UTBOT_ENTER_thermostat_override UTBOT_RECORD(utbot_state_thermostat_override, UTBOT_KEEP(percent, percent)) if (utbot_stub->handler) { return utbot_stub->handler(percent); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_thermostat_override UTBOT_REPLAY(thermostat_override_symbolic)
#endif

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
