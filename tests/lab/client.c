/* A whole controller for the rules ttk4235, as plain as the course's C driver: Nagle's algorithm
 * is left on, it sends a reload when it connects, and it reads each reply with one call. */

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { RELOAD, MOTOR, LAMP, INDICATOR, DOOR, STOP_LAMP, BUTTON, SENSOR, STOP, OBSTRUCTION };
enum { UP, DOWN, CAB, FLOORS = 4 };

static int server, calls[FLOORS][3];
static int half = -1; /* twice the floor, so that an odd number lies between two */

static void tell(int code, int a, int b, int c) {
    char message[4] = {code, a, b, c};
    if (send(server, message, 4, 0) != 4) exit(1);
}

static int ask(int code, int a, int b) {
    char reply[4];
    tell(code, a, b, 0);
    if (recv(server, reply, 4, 0) != 4) exit(1);
    return code == SENSOR ? (reply[1] ? reply[2] : -1) : reply[1];
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int is_called(int floor) { return calls[floor][UP] || calls[floor][DOWN] || calls[floor][CAB]; }

static int has_calls_toward(int direction) {
    for (int floor = 0; floor < FLOORS; floor++)
        if ((2 * floor - half) * direction > 0 && is_called(floor)) return 1;
    return 0;
}

int main(int argc, char **argv) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(argv[argc - 1]))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    server = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(server, (struct sockaddr *)&address, sizeof address)) return perror("connect"), 1;
    tell(RELOAD, 0, 0, 0);

    int direction = -1, motor = 0;
    double closes_at = 0;
    for (;; usleep(10000)) {
        int floor = ask(SENSOR, 0, 0), stopped = ask(STOP, 0, 0);
        if (floor >= 0) half = 2 * floor, tell(INDICATOR, floor, 0, 0);
        else if (half >= 0 && half % 2 == 0) half += direction;
        for (int f = 0; f < FLOORS; f++)
            for (int b = UP; b <= CAB; b++) calls[f][b] |= ask(BUTTON, b, f) && half >= 0;

        int goes_on = motor && has_calls_toward(direction);
        if (stopped) {
            motor = 0, memset(calls, 0, sizeof calls);
            if (floor >= 0) closes_at = now() + 3;
        } else if (half < 0) {
            motor = -1;
        } else if (floor >= 0 && (goes_on ? calls[floor][CAB] || calls[floor][direction < 0]
                                          : is_called(floor))) {
            motor = 0, memset(calls[floor], 0, sizeof calls[floor]), closes_at = now() + 3;
        } else if (closes_at) {
            if (ask(OBSTRUCTION, 0, 0)) closes_at = now() + 3;
            if (now() > closes_at) closes_at = 0;
        } else {
            if (!has_calls_toward(direction) && has_calls_toward(-direction)) direction *= -1;
            motor = has_calls_toward(direction) ? direction : 0;
        }

        tell(MOTOR, motor, 0, 0), tell(DOOR, closes_at > 0, 0, 0), tell(STOP_LAMP, stopped, 0, 0);
        for (int f = 0; f < FLOORS; f++)
            for (int b = UP; b <= CAB; b++) tell(LAMP, b, f, calls[f][b]);
    }
}
