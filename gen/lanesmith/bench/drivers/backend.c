/* Prints the back end that the library runs. */
#include <lanesmith.h>
#include <stdio.h>

int main(void) {
    const char *name;
    const int status = lanesmith_backend(&name);
    if (status != 0) {
        fprintf(stderr, "%s\n", lanesmith_strerror(status));
        return 1;
    }
    puts(name);
    return 0;
}
