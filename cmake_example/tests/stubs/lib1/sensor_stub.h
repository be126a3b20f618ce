/* clang-format off */
/* Understudy stub header, format 2. Each sync rewrites it: edit the .c file instead.
 * Source: lib1/sensor.c
 */
/* checksum=7b4217b4 */
#ifndef UTBOT_SENSOR_STUB_H_5BC373
#define UTBOT_SENSOR_STUB_H_5BC373

#include "../utbot.h"

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

#include "../../../lib1/sensor.h"
#include <stdio.h>

/* stub sensor_read 1 d95fe4c8 2409c1b3 ea536056,c9de12d6 checksum=f38f703c */
extern reading sensor_read_symbolic;
#ifndef sensor_read_stub
#define sensor_read_stub utbot_state_sensor_read
struct utbot_calls_sensor_read {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; } history[UTBOT_CAPACITY];
    reading (*handler)(void);
    reading results[UTBOT_CAPACITY];
};
extern struct utbot_calls_sensor_read utbot_state_sensor_read;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_sensor_read utbot_state_sensor_read;
UTBOT_INITIAL(of_sensor_read, sensor_read_symbolic)
UTBOT_REGISTER(of_sensor_read, UTBOT_SAVE(of_sensor_read, sensor_read_symbolic), UTBOT_RESTORE(of_sensor_read, sensor_read_symbolic) UTBOT_ZERO(utbot_state_sensor_read))
UTBOT_SEQUENCE(__extension__, sensor_read_symbolic)
#define UTBOT_ENTER_sensor_read UTBOT_RECORD(utbot_state_sensor_read, ;) if (utbot_stub->handler) { return utbot_stub->handler(); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_sensor_read UTBOT_REPLAY(sensor_read_symbolic)
#endif

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
