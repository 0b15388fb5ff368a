package temporal

import "image"

// depthEdge is about 0.3% of the distance.
const depthEdge = 16

var planeFilters = [planes]filter{lumaFilter, chromaFilter, chromaFilter, linear, linear}

// Warp moves history to an input pixel's output pixels. The result is called the past.
func (f *Frame) Warp(x, y int) {
	followed := f.follow(x, y)
	f.past.followed.store(x, y, followed)
	for number := range 4 {
		column, row := outputPixel(x, y, number)
		var values [planes]int
		if f.hasHistory(x, y, followed) {
			values = f.historyAt(column*pixel+followed.x, row*pixel+followed.y)
		} else {
			for c := range colours {
				values[c] = f.samples.get(x, y, c)
			}
			values[doubt] = noHistory
		}
		f.past.store(column, row, values)
	}
}

// follow returns the surface whose motion an input pixel takes. Its output pixels lie between 2x2 samples. Of those it
// is the nearest that lies in front of the pixel's own, so that an outline moves with its object. A sample that is only
// nearer because the surface slopes does not count, since its slightly different motion would make history creep.
func (f *Frame) follow(x, y int) surface {
	own := f.surfaces.at(x, y)
	chosen := own
	for _, d := range [...]image.Point{{1, 0}, {0, 1}, {1, 1}} {
		other := f.surfaces.at(x+d.X, y+d.Y)
		slope := max(0, f.surfaces.at(x-d.X, y-d.Y).depth-own.depth)
		if own.depth-other.depth > depthEdge+2*slope && other.depth < chosen.depth {
			chosen = other
		}
	}
	return chosen
}

func (f *Frame) hasHistory(x, y int, s surface) bool {
	known := abs(s.x) < wild && abs(s.y) < wild
	return !f.Reset && known && s.previous(x, y).In(image.Rectangle{Max: f.size})
}

func (f *Frame) historyAt(x, y int) (values [planes]int) {
	for p, filter := range planeFilters {
		values[p] = f.history.plane(p).resampled(filter, x, y)
		if p < colours {
			values[p] = clampColour(p, values[p])
		}
	}
	return values
}
