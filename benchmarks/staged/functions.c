/* A program whose stages differ in their code. It prints each one's name, start and end.
 *
 * functions NAME=AMOUNT...    An amount of 1 takes about a tenth of a second.
 */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STAGE __attribute__((noinline, optimize("no-optimize-sibling-calls"))) void
static char from[1 << 18], to[1 << 18];
static double a[96][96], b[96][96];
static volatile double sink;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

/* These two spend all their time in the same function of the C library. */
STAGE copy_rows(double amount) {
    for (int i = 0; i < amount * 2e4; i++) memmove(to + i % 8, from, sizeof to - 8), sink = to[9];
}

STAGE copy_columns(double amount) {
    for (int i = 0; i < amount * 2e4; i++) memmove(from + i % 8, to, sizeof to - 8), sink = from[9];
}

STAGE print_numbers(double amount) {
    for (int i = 0; i < amount * 6e5; i++) sink = snprintf(to, 40, "%g", sin(i));
}

STAGE multiply(double amount) {
    for (int round = 0; round < amount * 250; round++)
        for (int i = 0; i < 96; i++)
            for (int j = 0; j < 96; j++)
                for (int k = 0; k < 96; k++) a[i][j] += b[i][k] * a[k][j];
    sink = a[1][1];
}

STAGE scramble(double amount) {
    unsigned long x = 1;
    for (long i = 0; i < amount * 7e7; i++) x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    sink = x;
}

static void *other(void *amount) { return scramble(*(double *)amount), NULL; }

STAGE on_two_threads(double amount) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(threads + i, NULL, other, &amount);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

/* One stage, although its functions take turns every few milliseconds. */
STAGE simulate(double amount) {
    for (int step = 0; step < amount * 10; step++) multiply(0.05), print_numbers(0.03), copy_rows(0.02);
}

STAGE rest(double amount) { usleep(amount * 1e5); }

/* NESTED=N in the environment puts so many more calls on every stack. */
STAGE nested(int depth, void (*run)(double), double amount) {
    depth > 0 ? nested(depth - 1, run, amount) : run(amount);
}

int main(int count, char **arguments) {
    struct { const char *name; void (*run)(double); } stages[] = {
        {"copy_rows", copy_rows}, {"copy_columns", copy_columns}, {"print_numbers", print_numbers},
        {"multiply", multiply}, {"scramble", on_two_threads}, {"simulate", simulate}, {"waiting", rest},
    };
    for (int i = 1; i < count; i++) {
        char *name = strtok(arguments[i], "=");
        double amount = atof(strtok(NULL, "=")), start = now();
        for (int at = 0; at < 7; at++)
            if (!strcmp(name, stages[at].name))
                getenv("NESTED") ? nested(atoi(getenv("NESTED")), stages[at].run, amount) : stages[at].run(amount);
        printf("%s,%f,%f\n", name, start, now());
    }
}
