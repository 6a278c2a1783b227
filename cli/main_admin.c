#include "cli.h"

int main(int count, char **words)
{
    return cli_main(FOR_ADMINS, words + (count > 0));
}
