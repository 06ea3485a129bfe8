/* An example for `corecast record`: it makes up numbers as words, and sorts them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 500000
static char words[COUNT][12];

void make_words(void) {
    for (int i = 0; i < COUNT; i++) {
        double sum = 0;
        for (int draw = 0; draw < 100; draw++) sum += drand48();
        snprintf(words[i], sizeof words[i], "%.8f", sum);
    }
}

int compare_words(const void *a, const void *b) {
    double x = atof(a), y = atof(b); /* which parses each word again and again */
    return (x > y) - (x < y);
}

void sort_words(void) { qsort(words, COUNT, sizeof words[0], compare_words); }

int main(void) {
    make_words();
    sort_words();
    printf("The smallest word is %s.\n", words[0]);
}
