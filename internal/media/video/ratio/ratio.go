// Package ratio holds the fractions in which video states its rates, its units of time and the shape of its pixels.
package ratio

import (
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// Ratio is a fraction of positive numbers. The zero value stands for one that is not known.
type Ratio struct{ Num, Den int }

// One is the shape of a square pixel.
var One = Ratio{1, 1}

// New returns a fraction in its lowest terms.
func New(num, den int) Ratio {
	lowest := big.NewRat(int64(num), int64(den))
	return Ratio{int(lowest.Num().Int64()), int(lowest.Denom().Int64())}
}

// Parse reads "N:D" or "N/D". Unless both are positive and fit 32 bits, it returns the zero value.
func Parse(text string) Ratio {
	first, second, _ := strings.Cut(strings.Replace(text, ":", "/", 1), "/")
	num, numErr := strconv.ParseInt(first, 10, 32)
	den, denErr := strconv.ParseInt(second, 10, 32)
	if numErr != nil || denErr != nil || num < 1 || den < 1 {
		return Ratio{}
	}
	return Ratio{int(num), int(den)}
}

// UnmarshalText is Parse.
func (r *Ratio) UnmarshalText(text []byte) error {
	*r = Parse(string(text))
	return nil
}

// MarshalText is String.
func (r Ratio) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r Ratio) String() string { return fmt.Sprintf("%d/%d", r.Num, r.Den) }

// Known reports whether r is more than the zero value.
func (r Ratio) Known() bool { return r.Den != 0 }

// Float returns the value.
func (r Ratio) Float() float64 { return float64(r.Num) / float64(r.Den) }

// Inverse turns a rate into a unit of time, and back.
func (r Ratio) Inverse() Ratio { return Ratio{r.Den, r.Num} }

// Times returns r times num/den, in its lowest terms.
func (r Ratio) Times(num, den int) Ratio { return New(r.Num*num, r.Den*den) }

// Period returns the time from one frame to the next, at r frames a second.
func (r Ratio) Period() time.Duration { return r.Inverse().Duration(1) }

// Duration returns how long so many ticks of r seconds are.
func (r Ratio) Duration(ticks int64) time.Duration {
	return time.Duration(scale(ticks, uint64(r.Num)*uint64(time.Second), uint64(r.Den)))
}

// Ticks returns the nearest count of ticks of r seconds. It undoes Duration exactly.
func (r Ratio) Ticks(d time.Duration) int64 {
	return scale(int64(d), uint64(r.Den), uint64(r.Num)*uint64(time.Second))
}

// scale returns n times num/den, to the nearest. A result that does not fit, as from a damaged timestamp, is clamped.
func scale(n int64, num, den uint64) int64 {
	const largest = 1 << 60
	magnitude, sign := uint64(n), int64(1)
	if n < 0 {
		magnitude, sign = -magnitude, -1
	}
	high, low := bits.Mul64(magnitude, num)
	low, carry := bits.Add64(low, den/2, 0)
	if high+carry >= den {
		return sign * largest
	}
	quotient, _ := bits.Div64(high+carry, low, den)
	return sign * int64(min(quotient, largest))
}
