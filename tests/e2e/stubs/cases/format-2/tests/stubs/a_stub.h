/* Understudy stub header, format 2. Each sync rewrites it: edit the .c file instead.
 * Source: a.c
 */
#ifndef UTBOT_A_STUB_H_A68B6A
#define UTBOT_A_STUB_H_A68B6A

#include "utbot.h"

/* The stub leaves unused what the source used. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifdef __cplusplus
extern "C" {
#endif

typedef struct { int celsius; } reading;

/* stub thermostat_samples_since_the_last_calibration 1 0818119d d6feb2ab f2b0cfc8 */
extern int thermostat_samples_since_the_last_calibration;

/* stub plain 1 fa2306be 563e9545 c077ce41,74c9a168 */
extern int plain_symbolic;
int plain(int a);
#ifndef plain_stub
#define plain_stub utbot_state_plain
struct utbot_calls_plain {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int a; } history[UTBOT_CAPACITY];
    int (*handler)(int);
    int results[UTBOT_CAPACITY];
};
extern struct utbot_calls_plain utbot_state_plain;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_plain utbot_state_plain;
UTBOT_INITIAL(of_plain, plain_symbolic)
UTBOT_REGISTER(of_plain, UTBOT_SAVE(of_plain, plain_symbolic), UTBOT_RESTORE(of_plain, plain_symbolic) UTBOT_ZERO(utbot_state_plain))
UTBOT_SEQUENCE(__extension__, plain_symbolic)
#define UTBOT_ENTER_plain UTBOT_RECORD(utbot_state_plain, UTBOT_KEEP(a, a)) if (utbot_stub->handler) { return utbot_stub->handler(a); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_plain UTBOT_REPLAY(plain_symbolic)
#endif

/* stub thermostat_read_calibrated_temperature 1 3263a1cb 7843d3ed 408866a3,49f0917a */
extern reading thermostat_read_calibrated_temperature_symbolic;
reading thermostat_read_calibrated_temperature(int channel);
#ifndef thermostat_read_calibrated_temperature_stub
#define thermostat_read_calibrated_temperature_stub utbot_state_thermostat_read_calibrated_temperature
struct utbot_calls_thermostat_read_calibrated_temperature {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int channel; } history[UTBOT_CAPACITY];
    reading (*handler)(int);
    reading results[UTBOT_CAPACITY];
};
extern struct utbot_calls_thermostat_read_calibrated_temperature utbot_state_thermostat_read_calibrated_temperature;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_thermostat_read_calibrated_temperature utbot_state_thermostat_read_calibrated_temperature;
UTBOT_INITIAL(of_thermostat_read_calibrated_temperature, thermostat_read_calibrated_temperature_symbolic)
UTBOT_REGISTER(of_thermostat_read_calibrated_temperature, UTBOT_SAVE(of_thermostat_read_calibrated_temperature, thermostat_read_calibrated_temperature_symbolic), UTBOT_RESTORE(of_thermostat_read_calibrated_temperature, thermostat_read_calibrated_temperature_symbolic) UTBOT_ZERO(utbot_state_thermostat_read_calibrated_temperature))
UTBOT_SEQUENCE(__extension__, thermostat_read_calibrated_temperature_symbolic)
#define UTBOT_ENTER_thermostat_read_calibrated_temperature UTBOT_RECORD(utbot_state_thermostat_read_calibrated_temperature, UTBOT_KEEP(channel, channel)) if (utbot_stub->handler) { return utbot_stub->handler(channel); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_thermostat_read_calibrated_temperature UTBOT_REPLAY(thermostat_read_calibrated_temperature_symbolic)
#endif

/* stub shelved 1 0ca4849c 998e2151 6b5c1386,747aaa66 */
extern long shelved_symbolic;
long shelved(int c);
#ifndef shelved_stub
#define shelved_stub utbot_state_shelved
struct utbot_calls_shelved {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; int c; } history[UTBOT_CAPACITY];
    long (*handler)(int);
    long results[UTBOT_CAPACITY];
};
extern struct utbot_calls_shelved utbot_state_shelved;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_shelved utbot_state_shelved;
UTBOT_INITIAL(of_shelved, shelved_symbolic)
UTBOT_REGISTER(of_shelved, UTBOT_SAVE(of_shelved, shelved_symbolic), UTBOT_RESTORE(of_shelved, shelved_symbolic) UTBOT_ZERO(utbot_state_shelved))
UTBOT_SEQUENCE(__extension__, shelved_symbolic)
#define UTBOT_ENTER_shelved UTBOT_RECORD(utbot_state_shelved, UTBOT_KEEP(c, c)) if (utbot_stub->handler) { return utbot_stub->handler(c); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_shelved UTBOT_REPLAY(shelved_symbolic)
#endif

#ifdef BOARD_A

/* stub only_on_board_a 1 3645f05b c2ee5793 fe1fde06,5073463e guarded */
#define UTBOT_HAS_only_on_board_a
extern int only_on_board_a_symbolic;
int only_on_board_a(void);
#ifndef only_on_board_a_stub
#define only_on_board_a_stub utbot_state_only_on_board_a
struct utbot_calls_only_on_board_a {
    UTBOT_COUNTERS
    struct { struct utbot_mark utbot_mark; } history[UTBOT_CAPACITY];
    int (*handler)(void);
    int results[UTBOT_CAPACITY];
};
extern struct utbot_calls_only_on_board_a utbot_state_only_on_board_a;
#endif
#ifdef UTBOT_DEFINING
__extension__ struct utbot_calls_only_on_board_a utbot_state_only_on_board_a;
UTBOT_INITIAL(of_only_on_board_a, only_on_board_a_symbolic)
UTBOT_REGISTER(of_only_on_board_a, UTBOT_SAVE(of_only_on_board_a, only_on_board_a_symbolic), UTBOT_RESTORE(of_only_on_board_a, only_on_board_a_symbolic) UTBOT_ZERO(utbot_state_only_on_board_a))
UTBOT_SEQUENCE(__extension__, only_on_board_a_symbolic)
#define UTBOT_ENTER_only_on_board_a UTBOT_RECORD(utbot_state_only_on_board_a, ;) if (utbot_stub->handler) { return utbot_stub->handler(); } UTBOT_NEXT(UTBOT_AS_IT_IS)
#define UTBOT_REPLAY_only_on_board_a UTBOT_REPLAY(only_on_board_a_symbolic)
#endif

#endif

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
