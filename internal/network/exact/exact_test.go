package exact_test

import (
	"math"
	"sort"
	"testing"

	"twofold/internal/network/exact"
)

// format lists a floating-point format's numbers from zero up, so that a number's index is its code. It is built from
// the textbook formula and shares nothing with the code under test.
type format []float64

func newFormat(fractionBits, bias, codes int) format {
	f, one := make(format, codes), 1<<fractionBits
	for code := range f {
		exponent, significand := code/one, code%one
		if exponent > 0 {
			significand += one
		}
		f[code] = math.Ldexp(float64(significand), max(exponent, 1)-bias-fractionBits)
	}
	return f
}

var (
	e4m3 = newFormat(3, 7, 0x7f)
	half = newFormat(10, 15, 0x7c00)
)

// nearest searches for the number nearest to x. A tie goes to the even code.
func (f format) nearest(x float64) float64 {
	a := math.Abs(x)
	code := min(sort.SearchFloat64s(f, a), len(f)-1)
	if code > 0 {
		if down, up := a-f[code-1], f[code]-a; down < up || down == up && code%2 == 1 {
			code--
		}
	}
	return math.Copysign(f[code], x)
}

// signed returns the format's numbers up to a limit, with both signs.
func (f format) signed(limit float64) (values []float32) {
	for _, v := range f {
		if v <= limit {
			values = append(values, float32(v), float32(-v))
		}
	}
	return values
}

// hard returns every half-precision number, every tie between two of them, and the float32 either side of each tie.
func hard() []float32 {
	values := half.signed(math.Inf(1))
	for i := 1; i < len(half); i++ {
		tie := float32((half[i-1] + half[i]) / 2)
		for _, v := range []float32{tie, math.Nextafter32(tie, 0), math.Nextafter32(tie, 2*tie)} {
			values = append(values, v, -v)
		}
	}
	return values
}

func isMultiple(v float32, step float64) bool { return math.Mod(float64(v), step) == 0 }

func TestRoundingsMatchASearchForTheNearestNumber(t *testing.T) {
	for _, x := range hard() {
		h := half.nearest(float64(x))
		if got := exact.F16(x); float64(got) != h {
			t.Fatalf("F16(%x) = %x, want %x", x, got, h)
		}
		if got, want := exact.Format1.Q8(x), 4*e4m3.nearest(min(max(h, -4), 4)/4); float64(got) != want {
			t.Fatalf("Q8(%x) = %x, want %x", x, got, want)
		}
		got, want := exact.QWeight(x, exact.FineStep), 2*e4m3.nearest(float64(x)/2)
		if math.Abs(h) <= 2*448 && float64(got) != want {
			t.Fatalf("QWeight(%x, exact.FineStep) = %x, want %x", x, got, want)
		}
	}
}

func TestQ8RoundsTwice(t *testing.T) {
	// Rounded once, this would go up to 1.125. Half precision first makes it a tie.
	if got := exact.Format1.Q8(1.0625 + 0x1p-15); got != 1 {
		t.Errorf("got %v", got)
	}
}

func TestCodes(t *testing.T) {
	for i, v := range e4m3 {
		code, negative := byte(i), byte(i)|0x80
		if exact.Decode(code) != float32(v) || exact.Decode(negative) != float32(-v) {
			t.Errorf("code %#x gives %v and %v, want ±%v", code, exact.Decode(code), exact.Decode(negative), v)
		}
		if v == 0 {
			negative = 0
		}
		if exact.Encode(float32(v)) != code || exact.Encode(float32(-v)) != negative {
			t.Errorf("±%v gives codes %#x and %#x", v, exact.Encode(float32(v)), exact.Encode(float32(-v)))
		}
	}
	for code := 0x400; code < len(half); code++ {
		v := float32(half[code])
		if int(exact.F16Bits(v)) != code || int(exact.F16Bits(-v)) != code|0x8000 {
			t.Fatalf("±%v gives %#x and %#x, want %#x", v, exact.F16Bits(v), exact.F16Bits(-v), code)
		}
	}
	if got := exact.F16Bits(0); got != 0 {
		t.Errorf("zero gives %#x", got)
	}
}

func TestActIsAGate(t *testing.T) {
	for _, h := range half.signed(exact.MaxSum) {
		got, x := float64(exact.Act(h)), float64(h)
		want := x * min(max(x/4+0.5, 0), 1)
		if math.Abs(got-want) > 0x1p-9 || got < -0.2505 || math.Abs(x) >= 2 && got != want {
			t.Fatalf("Act(%v) = %v, want about %v", h, got, want)
		}
	}
}

// The proof that sums are exact takes these steps and ranges for granted.
func TestTermsLieOnTheStepsOfTheirSums(t *testing.T) {
	activations := e4m3.signed(1)
	for i, h := range half.signed(exact.MaxSum) {
		x, a := 4*activations[i%len(activations)], exact.Act(h)
		r := exact.Format1.Residual(x, a)
		if !isMultiple(r, exact.SumStep) || math.Abs(float64(r-exact.Format1.Clamp(x+a))) > 0x1p-7 {
			t.Fatalf("Residual(%v, %v) = %v", x, a, r)
		}
		if q := exact.Format1.Q8(h); !isMultiple(q, 0x1p-7) || q != exact.Format1.Clamp(q) {
			t.Fatalf("Q8(%v) = %v", h, q)
		}
	}
	for _, h := range half.signed(4) {
		if s := exact.Square(h); !isMultiple(s, 0x1p-13) || math.Abs(float64(s-h*h)) > float64(h*h+0.125)*0x1p-10 {
			t.Fatalf("Square(%v) = %v", h, s)
		}
	}
}

func TestExpIsMonotonicAndAnE4M3Number(t *testing.T) {
	for _, bias := range []float32{-8, -0.125, 0, 3.375, 8} {
		var previous float32
		var ratios spread
		for score := float32(-256); score <= 256; score += 0x1p-8 {
			e := exact.Exp(score, bias)
			if e < previous || e4m3.nearest(float64(e)) != float64(e) {
				t.Fatalf("Exp(%v, %v) = %v, after %v", score, bias, e, previous)
			}
			if s := float64(score + bias); s >= -6 && s <= 8.75 {
				ratios.add(float64(e) / math.Exp2(s))
			}
			previous = e
		}
		if least := exact.Exp(-256, bias); least != 0x1p-6 || previous != 448 {
			t.Errorf("bias %v: from %v to %v, want 2^-6 to 448", bias, least, previous)
		}
		ratios.within(t, "Exp", -0.048, 0.114)
	}
}

func TestShareRoundsOnlySmallTerms(t *testing.T) {
	for z := float32(1); z <= 64*448; z *= 1.25 {
		step := math.Ldexp(1, math.Ilogb(float64(z))-13)
		for _, e := range e4m3[8:] {
			if e > float64(z) {
				break
			}
			got := float64(exact.Format1.Share(float32(e), z))
			if got != math.RoundToEven(e/step)*step || got != e && e >= float64(z)/1024 {
				t.Fatalf("Share(%v, %v) = %v", e, z, got)
			}
		}
	}
}

func TestErrorsOfRcpAndRsqrt(t *testing.T) {
	var rcp, rsqrt spread
	// Both read only the top 16 bits, so the ends of each run of inputs that share them have the largest errors.
	for top := math.Float32bits(0x1p-7); top < math.Float32bits(0x1p15); top += 1 << 16 {
		for _, x := range []float32{math.Float32frombits(top), math.Float32frombits(top | 0xffff)} {
			rcp.add(float64(exact.Rcp(x)) * float64(x))
			y := float64(exact.Rsqrt(x))
			rsqrt.add(y * math.Sqrt(float64(x)))
			if half.nearest(y) != y {
				t.Fatalf("Rsqrt(%v) = %x, which is not a half-precision number", x, y)
			}
		}
	}
	rcp.within(t, "Rcp", -0.011, 0.011)
	rsqrt.within(t, "Rsqrt", -0.016, 0.007)
}

func TestNormScaleAimsAtAHalf(t *testing.T) {
	var ratios spread
	for rms := float32(0.5); rms <= exact.Format1.MaxActivation; rms += 0x1p-8 {
		ratios.add(float64(2 * rms * exact.NormScale(32*rms*rms)))
	}
	ratios.within(t, "NormScale", -0.02, 0.007)
	if got := exact.NormScale(0); got < 11 || got > 11.4 {
		t.Errorf("a token of zeros is scaled by %v, want about sqrt(128)", got)
	}
}

// spread is the range of an approximation's relative errors.
type spread struct{ low, high float64 }

func (s *spread) add(ratio float64) { s.low, s.high = min(s.low, ratio-1), max(s.high, ratio-1) }

func (s *spread) within(t *testing.T, name string, low, high float64) {
	t.Helper()
	t.Logf("%s errs from %+.2f%% to %+.2f%%", name, 100*s.low, 100*s.high)
	if !(s.low >= low && s.high <= high) {
		t.Errorf("want %+.1f%% to %+.1f%%", 100*low, 100*high)
	}
}
