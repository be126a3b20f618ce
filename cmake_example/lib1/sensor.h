#ifndef SENSOR_H
#define SENSOR_H

#include <stdbool.h>

typedef struct {
    bool valid;
    int celsius;
} reading;

reading sensor_read(void);

#endif
