/* on_macos NAME=VALUE...
 *
 * Answers sysctlbyname from its arguments, and prints the back end. Link with an
 * architecture's detection, built for macOS. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanesmith.h>

static char **settings;

int sysctlbyname(const char *name, void *old, size_t *old_len, void *fresh, size_t fresh_len) {
    const size_t len = strlen(name);
    for (char **setting = settings; *setting != NULL; setting++) {
        if (strncmp(*setting, name, len) == 0 && (*setting)[len] == '=') {
            if (*old_len < sizeof(int) || fresh != NULL || fresh_len != 0)
                abort();
            *(int *)old = atoi(*setting + len + 1);
            *old_len = sizeof(int);
            return 0;
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    (void)argc;
    settings = argv + 1;
    const char *name;
    const int code = lanesmith_backend(&name);
    puts(code == LANESMITH_OK ? name : "-");
    return 0;
}
