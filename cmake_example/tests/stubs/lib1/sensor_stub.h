/* Understudy stub header, format 1. Each sync rewrites it: edit the .c file instead.
 * Source: lib1/sensor.c
 */
#ifndef UTBOT_SENSOR_STUB_H_5BC373
#define UTBOT_SENSOR_STUB_H_5BC373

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

/* stub sensor_read 1 d95fe4c8 2409c1b3 ea536056,da9f3ccc */
extern reading sensor_read_symbolic;

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include <stddef.h> /* NULL */

#endif
