/* Detects the current folder's tools through the library, and prints the milliseconds it took. */
#include <outfit.h>
#include <stdio.h>
#include <time.h>

static double
now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int
main(void)
{
    double started = now_ms();
    size_t count = 0;
    size_t detected = 0;
    Outfit *outfit = outfit_open(&(OutfitOptions){0}, NULL);
    const OutfitPlatform *platforms =
        outfit == NULL ? NULL : outfit_platforms(outfit, &count, NULL);

    for (size_t i = 0; platforms != NULL && i < count; i++)
        detected += platforms[i].detected;
    if (outfit != NULL)
        outfit_close(outfit);
    printf("%f\n", now_ms() - started);
    return detected == 0;
}
