/* Defines nothing. Its compile command tells the build step which flags a test has for C. */
typedef int utbot_probe;
