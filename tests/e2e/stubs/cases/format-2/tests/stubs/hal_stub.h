/* Understudy stub header, format 2. Each sync rewrites it: edit the .c file instead.
 * Source: hal.h
 */
#ifndef UTBOT_HAL_STUB_H_46FD4E
#define UTBOT_HAL_STUB_H_46FD4E

#include "utbot.h"

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

#include "../../hal.h"

/* stub hal_read 1 df2117d7 2720ab56 1b33cae6,3d7d13d4 */
extern int hal_read_symbolic;
#ifndef hal_read_stub
#define hal_read_stub utbot_state_hal_read
struct utbot_calls_hal_read {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int port; } history[UTBOT_CAPACITY];
    int (*handler)(int);
    int results[UTBOT_CAPACITY];
};
extern struct utbot_calls_hal_read utbot_state_hal_read;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_hal_read utbot_state_hal_read;
UTBOT_INITIAL(of_hal_read, hal_read_symbolic)
UTBOT_REGISTER(of_hal_read, UTBOT_SAVE(of_hal_read, hal_read_symbolic), UTBOT_RESTORE(of_hal_read, hal_read_symbolic) UTBOT_ZERO(utbot_state_hal_read))
UTBOT_SEQUENCE(__extension__, hal_read_symbolic)
#define UTBOT_ENTER_hal_read UTBOT_RECORD(utbot_state_hal_read, UTBOT_KEEP(port, port)) if (utbot_stub->handler) { return utbot_stub->handler(port); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_hal_read UTBOT_REPLAY(hal_read_symbolic)
#endif

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
