// Shortest paths with a queue, which is Bellman-Ford and so takes negative arcs too:
// `paths INPUT SOURCE OUTPUT BUG`. See grid.c for the bugs' switch.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *bug;
#define BUG(name) ({ static int is = -1; if (is < 0) is = !strcmp(bug, name); is; })

typedef struct { int head, next; long long weight; } Arc;

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    bug = argv[4];
    FILE *in = fopen(argv[1], "r"), *out = fopen(argv[3], "w");
    int n, m, source = BUG("starts-at-vertex-1") ? 1 : atoi(argv[2]);
    if (fscanf(in, "p sp %d %d", &n, &m) != 2) return 2;
    Arc *arcs = calloc(m + 1, sizeof(Arc));
    int *first = calloc(n + 1, sizeof(int)), *hops = calloc(n + 1, sizeof(int));
    for (int i = 1, tail, previous = 0; i <= m; i++, previous = tail) {
        if (fscanf(in, " a %d %d %lld", &tail, &arcs[i].head, &arcs[i].weight) != 3) return 2;
        if (BUG("has-16-bit-vertices")) arcs[i].head = (unsigned short)arcs[i].head;
        if (BUG("expects-sorted-arcs") && tail != previous) first[tail] = 0;
        if (BUG("takes-0-for-no-arc") && arcs[i].weight == 0) continue;
        if (BUG("keeps-the-last-of-repeated-arcs"))
            for (int old = first[tail]; old; old = arcs[old].next)
                if (arcs[old].head == arcs[i].head) arcs[old].weight = arcs[i].weight;
        arcs[i].next = first[tail], first[tail] = i;
    }

    long long infinity = BUG("takes-a-billion-for-infinity") ? 1000000000 : LLONG_MAX;
    long long *distances = malloc((n + 1) * sizeof(long long));
    for (int v = 0; v <= n; v++) distances[v] = infinity;
    int *queue = malloc((n + 2) * sizeof(int)), front = 0, back = 0;
    char *is_queued = calloc(n + 1, 1), *is_done = calloc(n + 1, 1);
    distances[source] = 0, queue[back++] = source;
    while (front != back) {
        int tail = queue[front];
        front = (front + 1) % (n + 2), is_queued[tail] = 0;
        if (BUG("visits-each-vertex-once") && is_done[tail]) continue;
        if (BUG("follows-1000-arcs") && hops[tail] >= 1000) continue;
        is_done[tail] = 1;
        for (int i = first[tail]; i; i = arcs[i].next) {
            int head = arcs[i].head;
            long long through = distances[tail] + arcs[i].weight;
            if (BUG("adds-in-32-bits")) through = (unsigned)through;
            if (BUG("adds-floats")) through = (float)through;
            if (BUG("takes-a-loop-as-the-distance") && head == tail && tail == source) distances[tail] = arcs[i].weight;
            if (through >= distances[head] || (BUG("skips-negative-loops") && head == tail)) continue;
            distances[head] = through;
            if ((hops[head] = hops[tail] + 1) >= n) return fputs("negative cycle\n", out) < 0;
            if (!is_queued[head]) is_queued[head] = 1, queue[back] = head, back = (back + 1) % (n + 2);
        }
    }
    for (int v = 1; v <= n - BUG("forgets-the-last-vertex"); v++) {
        if (distances[v] != infinity) fprintf(out, "%d,%lld\n", v, distances[v]);
        else fprintf(out, BUG("gives-0-for-no-path") ? "%d,0\n" : "%d,\n", v);
    }
    return fclose(out) != 0;
}
