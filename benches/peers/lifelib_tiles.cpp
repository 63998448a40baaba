// Steps B3/S23 with lifelib's tile engine, and prints the seconds that it took.
//
//     lifelib-tiles INPUT.rle GENERATIONS OUTPUT.rle      (an even number: it takes two at a time)
#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "upattern.h"

// lifelib has code for its taller and faster tile only on AVX-512.
#ifdef __AVX512F__
constexpr int HEIGHT = 44;
#else
constexpr int HEIGHT = 28;
#endif

// A bitworld maps the place of each 8 x 8 square to its bits. Only the shape is written.
void write_rle(const apg::bitworld &plane, std::ostream &output) {
    std::vector<std::pair<int64_t, int64_t>> cells;
    int64_t left = INT64_MAX;
    for (const auto &square : plane.world) {
        for (uint64_t bits = square.second; bits != 0; bits &= bits - 1) {
            const int bit = __builtin_ctzll(bits);
            cells.emplace_back(8ll * square.first.second + bit / 8, 8ll * square.first.first + bit % 8);
            left = std::min(left, cells.back().second);
        }
    }
    std::sort(cells.begin(), cells.end());
    output << "x = 0, y = 0\n";
    int64_t y = cells.empty() ? 0 : cells[0].first, x = left;
    for (const auto &cell : cells) {
        if (cell.first > y) output << cell.first - y << "$\n", x = left;
        if (cell.second > x) output << cell.second - x << 'b';
        output << 'o';
        y = cell.first, x = cell.second + 1;
    }
    output << "!\n";
}

int main(int argc, char **argv) {
    if (argc < 4) {
        std::cerr << "usage: lifelib-tiles INPUT.rle GENERATIONS OUTPUT.rle\n";
        return 2;
    }
    std::ifstream file(argv[1]);
    std::string body;
    for (std::string line; std::getline(file, line);) {
        if (line[0] != '#' && line[0] != 'x') body += line;
    }
    apg::upattern<apg::VTile<HEIGHT>, 28, HEIGHT> universe;
    universe.insertPattern(body);

    const auto start = std::chrono::steady_clock::now();
    universe.advance(0, 0, std::stoull(argv[2]));
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

    std::vector<apg::bitworld> planes(1);
    universe.extractPattern(planes);
    std::ofstream output(argv[3]);
    write_rle(planes[0], output);
    std::cout << "seconds=" << took.count() << '\n';
}
