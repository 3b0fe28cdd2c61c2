/* Student's t distribution. */
#ifndef FLP_ANALYSIS_DIFF_STUDENT_H
#define FLP_ANALYSIS_DIFF_STUDENT_H

/* The t that is exceeded with probability `tail`, which is below a half. `freedom`, the degrees of
 * freedom, is at least 1 and need not be whole. */
double flp_student_quantile(double tail, double freedom);

#endif
