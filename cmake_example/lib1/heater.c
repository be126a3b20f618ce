#include "heater.h"

#include <stdio.h>

int heater_set_power(int percent) {
    return printf("PWM %d\n", percent) < 0 ? -1 : 0;
}
