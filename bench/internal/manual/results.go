package manual

import (
	"cmp"
	"slices"
	"strings"

	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
)

// results answers the questions that tables ask of a brief report.
type results struct {
	report.Report
	builtIn []string
}

// peerNames has the full names of the peers that the results know by the name of an array.
var peerNames = map[string]string{"fsr2": "FSR 2"}

// model returns the place of a method's model among the built-in ones, or -1.
func (r results) model(method string) int {
	name, _, _ := strings.Cut(method, ", ")
	return slices.Index(r.builtIn, name)
}

// label writes a method as the manual does, with the names of our models and hints as code.
func (r results) label(method string) string {
	if r.model(method) < 0 {
		return cmp.Or(peerNames[method], method)
	}
	return code(strings.ReplaceAll(method, ", ", "`, `"))
}

func code(name string) string { return "`" + name + "`" }

// compare orders methods: the plain filters, other people's, and then ours in their own order.
func (r results) compare(a, b string) int {
	rank := func(method string) int {
		if method == quality.Bicubic.Name || method == quality.Lanczos.Name {
			return -2
		}
		return r.model(method)
	}
	return rank(a) - rank(b)
}

// methodsOf returns the methods of some results, in order.
func methodsOf[T any](r results, all []T, method func(T) string) []string {
	methods, _ := table.Group(all, method)
	slices.SortStableFunc(methods, r.compare)
	return methods
}

func (r results) scoredMethods() []string {
	return methodsOf(r, r.Means, func(m quality.Mean) string { return m.Method })
}

// mean returns the zero Mean for what was not scored.
func (r results) mean(method, set, input string) quality.Mean {
	for _, m := range r.Means {
		if m.Method == method && m.Group == set && m.Input == input {
			return m
		}
	}
	return quality.Mean{}
}

// where returns the results that meet a condition.
func where[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(result T) bool { return !wanted(result) })
}

// times is results for one size of input.
type times []speed.Result

// onGPU returns the times at a height on the GPU on which our models were measured last. Those of a peer count even if
// they are from another, provided that a note says so.
func onGPU(all []speed.Result, height int) times {
	gpu := where(all, func(s speed.Result) bool { return !s.OnCPU && s.Height == height })
	device := times(gpu).ours().Device
	return where(gpu, func(s speed.Result) bool { return s.Device == device || !s.Ours && s.Note != "" })
}

// ours returns the last result of one of our models.
func (ts times) ours() speed.Result {
	for _, s := range slices.Backward(ts) {
		if s.Ours {
			return s
		}
	}
	return speed.Result{}
}

func anyKernel(string) bool { return true }

func withoutMatrices(kernel string) bool {
	return strings.HasPrefix(kernel, "portable") || kernel == speed.ShaderKernel
}

// quickest returns a method's best result among some kernels, or the zero Result.
func (ts times) quickest(method string, allowed func(kernel string) bool) speed.Result {
	var best speed.Result
	for _, s := range ts {
		if s.Method == method && allowed(s.Kernel) && (best.Method == "" || s.Frame.Median < best.Frame.Median) {
			best = s
		}
	}
	return best
}
