// A made-up engine that knows three architectures. make-history.sh gives it releases.
#include <cstdio>
#include <map>
#include <string>

enum architecture { ARCH_UNKNOWN, ARCH_HERON, ARCH_MARLIN, ARCH_WALRUS };

static const std::map<architecture, std::string> ARCH_NAMES = {
    {ARCH_HERON, "heron"},
    {ARCH_MARLIN, "marlin"},
    {ARCH_WALRUS, "walrus"},
};

static architecture architecture_of(const std::string & name) {
    for (const auto & entry : ARCH_NAMES) {
        if (entry.second == name) {
            return entry.first;
        }
    }
    return ARCH_UNKNOWN;
}

int main(int argc, char ** argv) {
    const std::string name = argc > 1 ? argv[1] : "heron";
    const architecture found = architecture_of(name);
    if (found == ARCH_UNKNOWN) {
        fprintf(stderr, "error: cannot load a model of unknown architecture '%s'\n", name.c_str());
        return 1;
    }
    printf("loaded %s\n", name.c_str());
}
