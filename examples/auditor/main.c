/* cc main.c auditor.c $(pkg-config --cflags --libs outfit) -o outfit-installer-auditor */
#include "auditor.h"

int
main(int argc, char **argv)
{
    return outfit_installer_main(&AUDITOR, argc, argv);
}
