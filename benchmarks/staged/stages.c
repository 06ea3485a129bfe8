/* A program whose stages differ in perf's software events. It prints when each one ran.
 *
 * stages NAME=AMOUNT...    An amount of 1 takes about a tenth of a second.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

static void *compute(void *amount) {
    volatile unsigned long x = 1;
    for (long i = 0; i < *(double *)amount * 5e7; i++) x = x * 6364136223846793005UL + 1;
    return NULL;
}

static void fault(double amount) {
    const size_t size = 1 << 20;
    for (int i = 0; i < amount * 250; i++) {
        char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t at = 0; at < size; at += 4096) pages[at] = 1;
        munmap(pages, size);
    }
}

static void poll(double amount) {
    double little = 0.0005;
    for (int i = 0; i < amount * 500; i++) compute(&little), usleep(100);
}

static void threads(double amount) {
    pthread_t other;
    pthread_create(&other, NULL, compute, &amount);
    compute(&amount);
    pthread_join(other, NULL);
}

int main(int count, char **arguments) {
    double start = now();
    for (int i = 1; i < count; i++) {
        char *name = strtok(arguments[i], "=");
        double amount = atof(strtok(NULL, "=")), from = now();
        if (!strcmp(name, "compute")) compute(&amount);
        if (!strcmp(name, "fault")) fault(amount);
        if (!strcmp(name, "poll")) poll(amount);
        if (!strcmp(name, "threads")) threads(amount);
        if (!strcmp(name, "sleep")) usleep(amount * 1e5);
        printf("%s,%f,%f\n", name, from - start, now() - start);
    }
}
