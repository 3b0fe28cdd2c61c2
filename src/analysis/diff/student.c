#include "analysis/diff/student.h"

#include <math.h>

#define MAX_STEPS 300
#define PRECISION 1e-12
#define MAX_FREEDOM 1e6 /* where t and the normal distribution agree to five digits */

/* 1 / (1 + d1 / (1 + d2 / ...)), the continued fraction of the incomplete beta function, by Lentz's
 * method. It converges quickly for x below (a + 1) / (a + b + 2). */
static double beta_fraction(double a, double b, double x)
{
    double value = 1, forward = 1, backward = 0;
    for (int step = 1; step <= MAX_STEPS; step++) {
        const double m = floor(step / 2.0);
        const double top = step % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        const double term = top * x / ((a + step - 1) * (a + step));
        backward = 1 / (1 + term * backward);
        forward = 1 + term / forward;
        value *= forward * backward;
        if (fabs(forward * backward - 1) < PRECISION)
            break;
    }
    return 1 / value;
}

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

struct point {
    double tail, slope; /* the second is t times the density */
};

static struct point point_at(double t, double freedom)
{
    const double a = freedom / 2, b = 0.5;
    const double x = freedom / (freedom + t * t), rest = t * t / (freedom + t * t);
    const double front =
        exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * log(x) + b * log(rest));
    const double both_tails = x < (a + 1) / (a + b + 2) ? front * beta_fraction(a, b, x) / a
                                                        : 1 - front * beta_fraction(b, a, rest) / b;
    return (struct point){ both_tails / 2, front };
}

/* Newton's method on the logarithms of both, where the tail is concave. */
double flp_student_quantile(double tail, double freedom)
{
    double t = sqrt(-2 * log(tail));
    for (int step = 0; step < MAX_STEPS; step++) {
        const struct point point = point_at(t, fmin(freedom, MAX_FREEDOM));
        const double move = log(point.tail / tail) * point.tail / point.slope;
        t *= exp(move);
        if (fabs(move) < sqrt(PRECISION))
            break;
    }
    return t;
}
