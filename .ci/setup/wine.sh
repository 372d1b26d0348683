# Windows CPython under Wine, where the tests reach the engine as Excel does: through xlwings' DLL
# and COM server. $WINE_RIG holds the Wine prefix, and a virtual environment that imports this checkout.
apt_install wine wine64 gcc-mingw-w64-x86-64-win32
export WINE_RIG="$CI_TOOLS/wine"
(
    export WINEPREFIX="$WINE_RIG/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe="
    unset DISPLAY
    packages="$WINE_RIG/venv/Lib/site-packages"
    mkdir -p "$packages"
    # Windows programs need pipes for their streams, not files.
    windows() { wine "$@" </dev/null 2>&1 | cat; }

    (windows wineboot -i && windows winecfg -v win10) &
    booting=$!
    micromamba create -q -y -p "$WINE_RIG/python" --platform win-64 -c conda-forge python=3.11 >/dev/null
    rm -rf "$WINE_RIG/python/lib" # To Windows it is the same folder as Lib.
    # pip reads markers as on Linux, so what only Windows needs is named here.
    python -m pip install --quiet --no-compile -c constraints.txt --target "$packages" \
        --platform win_amd64 --python-version 3.11 --only-binary=:all: \
        . colorama hypothesis psutil pytest pywin32 pywin32-ctypes tzdata xlsxwriter
    wait "$booting"

    x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
        .ci/wine/bcryptprimitives.c -ladvapi32
    windows "$WINE_RIG/python/python.exe" -m venv --without-pip "Z:$WINE_RIG/venv"
    mv "$packages"/xlwings*.dll "$WINE_RIG/venv" # Where pip puts them on Windows.
    rm -r "$packages/pot_engine" "$packages/pot_addin"
    printf 'Z:%s\n' "$PWD" "$PWD/addin" >"$packages/checkout.pth"
    wineserver -w
)
