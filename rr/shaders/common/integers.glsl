// Sums of 8-bit integers, and how they become floats without a conversion.
//
// A sum s starts from the bits of 1.5, so that as a float it is 1.5 + s * 2^-23. Each row of a matrix has one float,
// its finish, which holds both its step and its bias (see kernels.finishOf):
//
//   finish = bias - 1.5 * power     where power is 2^23 steps of the sum, and is also powerBelow(finish)
//   value  = sum * power + finish   with no rounding in either step

const int SUM_START = 0x3fc00000;

float finishSum(float sum, float power, float finish) {
    precise float value = fma(sum, power, finish);
    return value;
}

float finishSum(float sum, float finish) {
    return finishSum(sum, powerBelow(finish), finish);
}
