// Steps B3/S23 with lifelib's tile engine and prints the seconds that it took and the population.
//
//     lifelib_tiles PATTERN.rle GENERATIONS      (an even number: lifelib takes two at a time)
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>

#include "upattern.h"

// lifelib has code for its taller and faster tile only on AVX-512.
#ifdef __AVX512F__
constexpr int HEIGHT = 44;
#else
constexpr int HEIGHT = 28;
#endif

int main(int argc, char **argv) {
    if (argc != 3) {
        std::cerr << "usage: lifelib_tiles PATTERN.rle GENERATIONS\n";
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
    std::cout << took.count() << ' ' << universe.totalPopulation() << '\n';
}
