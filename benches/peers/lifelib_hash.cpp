// Steps B3/S23 with lifelib's HashLife and prints the seconds that it took and the population.
//
//     lifelib_hash PATTERN.mc POWER      (it takes 2^POWER generations)
#include <chrono>
#include <iostream>
#include <string>

#include "pattern2.h"

int main(int argc, char **argv) {
    if (argc != 3) {
        std::cerr << "usage: lifelib_hash PATTERN.mc POWER\n";
        return 2;
    }
    const int megabytes = 4000;
    apg::lifetree<uint32_t, 1> tree(megabytes);
    apg::pattern pattern(&tree, std::string(argv[1]));

    const auto start = std::chrono::steady_clock::now();
    apg::pattern later = pattern.advance("b3s23", 1, std::stoull(argv[2]));
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    // lifelib counts modulo a number of the caller's choice.
    std::cout << took.count() << ' ' << later.popcount(1000000007) << '\n';
}
