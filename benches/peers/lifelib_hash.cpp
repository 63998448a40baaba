// Steps B3/S23 with lifelib's HashLife, and prints the seconds that it took.
//
//     lifelib-hashlife INPUT.mc GENERATIONS OUTPUT.mc MEGABYTES
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>

#include "pattern2.h"

int main(int argc, char **argv) {
    if (argc != 5) {
        std::cerr << "usage: lifelib-hashlife INPUT.mc GENERATIONS OUTPUT.mc MEGABYTES\n";
        return 2;
    }
    apg::lifetree<uint32_t, 1> tree(std::stoull(argv[4]));
    apg::pattern pattern(&tree, std::string(argv[1]));
    const uint64_t generations = std::stoull(argv[2]);

    const auto start = std::chrono::steady_clock::now();
    for (int power = 63; power >= 0; power--) {
        if (generations >> power & 1) pattern = pattern.advance("b3s23", 1, power);
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

    std::ofstream output(argv[3]);
    pattern.write_macrocell(output);
    std::cout << "seconds=" << took.count() << '\n';
}
