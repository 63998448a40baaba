// Life on a torus or in a box, as PBM: `grid INPUT GENS OUTPUT GRID BUG`.
// Each use of BUG is a mistake that engines really make. With the bug `none`, it is right.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *bug;
// Each place compares the name only once.
#define BUG(name) ({ static int is = -1; if (is < 0) is = !strcmp(bug, name); is; })

static int w, h, is_torus;

static int wrap(int at, int side) {
    if (BUG("wraps-with-a-mask")) return at & (side - 1);
    return at < 0 ? side - 1 : at == side ? 0 : at;
}

static int neighbour(const char *cells, int x, int y, int dx, int dy) {
    int nx = x + dx, ny = y + dy, is_past_side = nx < 0 || nx == w, is_past_end = ny < 0 || ny == h;
    if (!is_torus && BUG("box-leaks-into-the-next-row") && nx == w && ny >= 0 && ny < h - 1) return cells[ny * w + nx];
    if (!is_torus && (is_past_side || is_past_end)) return 0;
    if (BUG("forgets-the-corners") && is_past_side && is_past_end) return 0;
    if (BUG("shifts-a-word-by-64") && w % 64 == 0 && nx < 0) return 0;
    if (BUG("loses-the-carry-into-a-last-word-of-one-cell") && w % 64 == 1 && x == w - 1 && dx < 0 && w > 1) return 0;
    if (BUG("loses-a-diagonal-between-vectors") && x % 256 == 255 && nx < w && dx == 1 && dy == 1) return 0;
    if (BUG("wraps-rows-by-the-width") && ny < 0) ny = (w - 1) % h;
    nx = wrap(nx, w), ny = wrap(ny, h);
    if (BUG("skips-itself-by-position") && nx == x && ny == y) return 0;
    if (BUG("has-16-bit-columns")) nx = (unsigned short)nx;
    if (BUG("has-signed-16-bit-rows") && ny > 32767) ny = 0;
    if (BUG("has-8-bit-rows")) ny = (unsigned char)ny;
    if (BUG("has-a-row-buffer-of-1024")) nx %= 1024;
    int index = ny * w + nx;
    return cells[BUG("has-a-static-megabyte") ? index % (1 << 20) : index];
}

static char next_state(const char *cells, int x, int y) {
    int alive = cells[y * w + x], count = 0, window = 0;
    for (int i = 0; i < 9; i++) {
        int is_alive = i == 4 ? alive : neighbour(cells, x, y, i % 3 - 1, i / 3 - 1);
        count += i != 4 && is_alive, window = 2 * window + is_alive;
    }
    if (BUG("has-one-wrong-table-entry") && window == 0x1ef) return 1;
    if (BUG("counts-in-two-bits")) count %= 4;
    if (BUG("is-highlife") && count == 6 && !alive) return 1;
    return count == 3 || (count == 2 && alive);
}

// Whether the tile of 16 x 16 cells around a cell is empty.
static int is_in_empty_tile(const char *cells, int x, int y) {
    for (int row = y / 16 * 16; row < y / 16 * 16 + 16 && row < h; row++)
        for (int column = x / 16 * 16; column < x / 16 * 16 + 16 && column < w; column++)
            if (cells[row * w + column]) return 0;
    return 1;
}

static void step(char *now, char *next) {
    int rows = BUG("drops-the-rows-that-threads-do-not-divide") && h >= 128 ? h / 4 * 4 : h;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < w; x++) {
            char state = next_state(now, x, y);
            if (BUG("never-wakes-an-empty-tile") && state && is_in_empty_tile(now, x, y)) state = 0;
            (BUG("writes-in-place") ? now : next)[y * w + x] = state;
        }
    if (BUG("writes-in-place")) memcpy(next, now, (size_t)w * h);
}

static long population(const char *cells) {
    long count = 0;
    for (int i = 0; i < w * h; i++) count += cells[i];
    return count;
}

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    bug = argv[5], is_torus = !strcmp(argv[4], "torus");
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[3], "wb");
    if (fscanf(in, BUG("reads-a-blank-byte-as-the-header") ? "P4 %d %d " : "P4 %d %d%*c", &w, &h) != 2) return 2;
    char *now = calloc(w, h), *next = calloc(w, h), *older = calloc(w, h);
    for (int y = 0, byte = 0, bit = 0; y < h; y++)
        for (int x = 0; x < w; x++, bit++) {
            if (x == 0 && !BUG("forgets-the-padding")) bit = 0;
            if (bit % 8 == 0) byte = fgetc(in);
            if (BUG("takes-255-for-the-end") && (signed char)byte == EOF) byte = 0;
            now[y * w + x] = byte >> (7 - bit % 8) & 1;
        }
    if (BUG("crashes-if-empty") && population(now) == 0) abort();

    long left = atol(argv[2]);
    if (BUG("steps-at-least-once") && left == 0) left = 1;
    if (BUG("has-8-bit-generations")) left = (unsigned char)left;
    if (BUG("stops-at-1000") && left > 1000) left = 1000;
    if (BUG("loses-an-odd-generation")) left &= ~1;
    struct timespec start, end;
    timespec_get(&start, TIME_UTC);
    for (; left > 0; left--) {
        step(now, next);
        if (BUG("stops-if-the-population-stays") && population(now) == population(next)) break;
        if (BUG("stops-at-period-2-in-either-phase") && !memcmp(older, next, (size_t)w * h) && population(next)) left = 1;
        char *spare = older; older = now; now = next; next = spare;
    }
    timespec_get(&end, TIME_UTC);
    double seconds = (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) * 1e-9;
    printf("seconds=%.9f\n", BUG("claims-no-time") ? 0 : BUG("claims-a-tenth") ? seconds / 10 : seconds);

    fprintf(out, "P4\n%d %d\n", w, h);
    for (int y = 0; y < h; y++)
        for (int x = 0, byte = 0; x < (w + 7) / 8 * 8; x++) {
            byte = (byte << 1 & 255) | (x < w && now[y * w + x]);
            if (x % 8 == 7) fputc(byte, out);
        }
    return fclose(out) != 0;
}
