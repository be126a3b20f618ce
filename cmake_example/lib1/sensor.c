#include "sensor.h"

#include <stdio.h>

reading sensor_read(void) {
    reading result = {false, 0};
    FILE *device = fopen("/sys/class/thermal/thermal_zone0/temp", "r");
    if (device) {
        result.valid = fscanf(device, "%d", &result.celsius) == 1;
        result.celsius /= 1000;
        fclose(device);
    }
    return result;
}
