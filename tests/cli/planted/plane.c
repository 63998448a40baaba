// Life on the plane, as RLE: `plane INPUT GENS OUTPUT BUG`. See grid.c for the bugs' switch.
// It sorts a list of every live cell and its neighbours, so that equal places come together.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *bug;
#define BUG(name) ({ static int is = -1; if (is < 0) is = !strcmp(bug, name); is; })

// A cell counts 1 for each neighbour, and 10 for itself.
typedef struct { int x, y, count; } Cell;

static int in_reading_order(const void *first, const void *second) {
    const Cell *a = first, *b = second;
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

static int step(Cell **cells, int population) {
    Cell *all = malloc((9 * population + 1) * sizeof(Cell));
    for (int i = 0; i < 9 * population; i++) {
        Cell at = {(*cells)[i / 9].x + i % 3 - 1, (*cells)[i / 9].y + i % 9 / 3 - 1, i % 9 == 4 ? 10 : 1};
        if (BUG("packs-coordinates-in-16-bits")) at.x = (short)at.x, at.y = (short)at.y;
        if (BUG("rounds-negative-tiles-towards-0") && at.x == -64) at.count = 0;
        all[i] = at;
    }
    qsort(all, 9 * population, sizeof(Cell), in_reading_order);
    int kept = 0;
    for (int i = 0, count = 0; i < 9 * population; i++) {
        count += all[i].count;
        if (i + 1 < 9 * population && !in_reading_order(all + i, all + i + 1)) continue;
        if (count == 3 || count == 12 || count == 13) all[kept++] = all[i];
        count = 0;
    }
    free(*cells), *cells = all;
    return kept;
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    bug = argv[4];
    FILE *in = fopen(argv[1], "r"), *out = fopen(argv[3], "w");
    int left = 0, top = 0, width, height, population = 0;
    char line[999];
    while (fgets(line, sizeof line, in) && sscanf(line, "x = %d, y = %d", &width, &height) != 2)
        sscanf(line, "#CXRLE Pos=%d,%d", &left, &top);
    Cell *cells = malloc((1 << 20) * sizeof(Cell));
    for (int c, run = 0, x = 0, y = 0; (c = fgetc(in)) != '!' && c != EOF;) {
        if (isspace(c)) continue;
        if (isdigit(c)) { run = (BUG("reads-two-digits") ? run % 10 : run) * 10 + c - '0'; continue; }
        if (c == '$' && BUG("ignores-a-count-of-rows")) run = 1;
        for (run += !run; run > 0; run--) {
            if (c == 'o') cells[population++] = (Cell){left + x, top + y, 0};
            if (c == '$') x = 0, y++; else x++;
        }
    }
    for (long generation = atol(argv[2]); generation > 0; generation--) {
        int all = step(&cells, population);
        population = 0;
        for (int i = 0; i < all; i++) {
            int is_far = cells[i].x < left - 256 || cells[i].x > left + width + 256
                      || cells[i].y < top - 256 || cells[i].y > top + height + 256;
            if (!(BUG("has-a-margin-of-256") && is_far)) cells[population++] = cells[i];
        }
    }
    int least = population ? cells[0].x : 0, y = population ? cells[0].y : 0;
    for (int i = 0; i < population; i++) least = cells[i].x < least ? cells[i].x : least;
    if (!BUG("keeps-the-old-position")) left = least, top = y;
    fprintf(out, "#CXRLE Pos=%d,%d\nx = 0, y = 0, rule = B3/S23\n", left, top);
    for (int i = 0, x = least; i < population; x = cells[i++].x + 1) {
        if (cells[i].y > y) fprintf(out, "%d$", cells[i].y - y), y = cells[i].y, x = least;
        if (cells[i].x > x) fprintf(out, "%db", cells[i].x - x);
        fputs("o\n", out);
    }
    fputs("!\n", out);
    return fclose(out) != 0;
}
