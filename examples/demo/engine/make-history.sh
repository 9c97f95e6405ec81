#!/bin/sh
# Makes a repository for the demo's engine in the folder $1. Orca reaches its converter one build before the engine.
set -eu
source=$(cd "$(dirname "$0")" && pwd)/main.cpp
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main "$1"
cd "$1"

release() {
    git add --all
    git -c user.name=demo -c user.email=demo@example.org commit --quiet --message "$2"
    git tag "$1"
}

cp "$source" main.cpp
printf 'project(tinyengine)\nadd_executable(tinyengine main.cpp)\n' > CMakeLists.txt
release b4100 "Load three architectures (#1)"

echo 'ARCHITECTURES = ["heron", "marlin", "walrus", "orca"]' > convert.py
release b4101 "Convert Orca models (#2)"

sed 's/ARCH_WALRUS }/ARCH_WALRUS, ARCH_ORCA }/; s/{ARCH_WALRUS, "walrus"},/& {ARCH_ORCA, "orca"},/' "$source" > main.cpp
release b4102 "Run Orca models (#3)"

cat > cache.h <<'END'
#include <cassert>

static int pages_for(int context) {
    assert(context % 256 == 0);
    return context / 256;
}
END
sed -i.old 's/#include <string>/&\n#include "cache.h"/; s/^    printf("loaded.*/    pages_for(argc > 2 ? std::stoi(argv[2]) : 512);\n&/' main.cpp
rm main.cpp.old
release b4103 "Keep the cache in pages (#4)"

echo 'ARCHITECTURES.append("narwhal")' >> convert.py
release b4104 "Convert Narwhal models (#5)"
