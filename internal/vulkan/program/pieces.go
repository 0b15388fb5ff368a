package program

import (
	"image"

	"twofold/internal/network/plan"
)

// Piece is some of a stage's workgroups. A slow device takes a pass a few pieces at a time.
type Piece struct {
	Stage  int
	Groups image.Rectangle
	Work   int64
}

// leastWork is what a token or a pixel counts for at least. The stages with few multiply-adds spend their time on other
// things.
const leastWork = 4096

// workOf returns a measure of a stage's time, in multiply-adds.
func workOf(s *plan.Stage) int64 {
	cells := int64(s.Output.Size.X) * int64(s.Output.Size.Y)
	if s.Output.HoldsTokens() {
		return max(s.MACs, leastWork*cells)
	}
	return s.MACs + leastWork*cells/4
}

// Work returns a measure of the time that the whole pass takes, in multiply-adds.
func (s *Sequence) Work() (work int64) {
	for i := range s.Pass.Stages {
		work += workOf(&s.Pass.Stages[i])
	}
	return work
}

// Cursor is how far a pass has come. Its zero value is the start.
type Cursor struct {
	Stage int
	group image.Point // the next, going row by row
}

// NextPiece returns what follows the cursor in its stage, as much as is within the work allowed but at least one
// workgroup, and moves the cursor on.
func (s *Sequence) NextPiece(at *Cursor, allowed int64) Piece {
	all := s.dispatches[at.Stage].Groups
	perGroup := max(workOf(&s.Pass.Stages[at.Stage])/int64(all.X*all.Y), 1)
	count := int(min(max(allowed/perGroup, 1), int64(all.X*all.Y)))

	groups := image.Rectangle{Min: at.group}
	if at.group.X == 0 && count >= all.X { // whole rows
		groups.Max = image.Pt(all.X, min(at.group.Y+count/all.X, all.Y))
	} else { // a part of one row
		groups.Max = image.Pt(min(at.group.X+count, all.X), at.group.Y+1)
	}
	piece := Piece{Stage: at.Stage, Groups: groups, Work: perGroup * int64(groups.Dx()*groups.Dy())}

	switch {
	case groups.Max == all:
		*at = Cursor{Stage: at.Stage + 1}
	case groups.Max.X == all.X:
		at.group = image.Pt(0, groups.Max.Y)
	default:
		at.group.X = groups.Max.X
	}
	return piece
}
