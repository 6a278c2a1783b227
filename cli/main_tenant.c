#include "cli.h"

int main(int count, char **words)
{
    return cli_main(FOR_TENANTS, words + (count > 0));
}
