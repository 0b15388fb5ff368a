package staging

import (
	"context"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// submitter holds the commands of one pass in one slot. They are split over three queues, so that the copy engines can
// work for other slots while this one computes.
type submitter struct {
	slot     *slot
	sequence *program.Sequence
	scope    vk.Scope

	upload, compute, download vk.Commands // recorded once
	uploadWithHistory         vk.Commands // for a temporal model whose history the arena does not hold
	pieces, toPlace           vk.Commands // recorded each time that they are used
	times                     []time.Duration
}

func newSubmitter(slot *slot, pass *plan.Pass) (*submitter, error) {
	sequence, err := slot.arenaOwner.Sibling(pass)
	if err != nil {
		return nil, err
	}
	s := &submitter{
		slot:     slot,
		sequence: sequence,
		scope:    slot.backend.program.Device.NewScope(),
		times:    make([]time.Duration, len(pass.Stages)),
	}
	if err := s.record(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *submitter) close() {
	s.scope.Close()
	s.sequence.Close()
}

func (s *submitter) record() (err error) {
	pairs := s.slot.pairsFor(s.sequence.Pass)
	inputs, outputs := pairs[:2], pairs[2:]
	upload := func(r vk.Recorder) {
		for _, p := range inputs {
			r.Copy(*p.device, *p.host, vk.Span{Bytes: p.needed})
		}
	}
	if s.upload, err = s.recorded(vk.Upload, upload); err != nil {
		return err
	}
	if history := s.sequence.Pass.History; history != nil {
		s.uploadWithHistory, err = s.recorded(vk.Upload, func(r vk.Recorder) {
			upload(r)
			arena, offset := s.sequence.Locate(history, s.slot.device)
			r.Copy(arena, s.slot.history, vk.Span{To: offset, Bytes: history.Bytes})
		})
		if err != nil {
			return err
		}
	}
	s.compute, err = s.recorded(vk.Compute, func(r vk.Recorder) { s.sequence.Record(r, s.slot.device) })
	if err != nil {
		return err
	}
	s.download, err = s.recorded(vk.Download, func(r vk.Recorder) {
		for _, p := range outputs {
			if p.needed > 0 {
				r.Copy(*p.host, *p.device, vk.Span{Bytes: p.needed})
			}
		}
		s.downloadHistory(r)
		r.HostBarrier()
	})
	return err
}

// downloadHistory is done after every frame, since nothing can be read from a device once it is lost.
func (s *submitter) downloadHistory(r vk.Recorder) {
	if history := s.sequence.Pass.History; history != nil {
		arena, offset := s.sequence.Locate(history, s.slot.device)
		r.Copy(s.slot.history, arena, vk.Span{From: offset, Bytes: history.Bytes})
	}
}

func (s *submitter) newCommands(queue vk.Queue) (vk.Commands, error) {
	if queue == vk.Compute {
		return s.scope.Commands(queue, len(s.times)+1)
	}
	return s.scope.Commands(queue, 0)
}

func (s *submitter) recorded(queue vk.Queue, record func(vk.Recorder)) (vk.Commands, error) {
	commands, err := s.newCommands(queue)
	if err != nil {
		return nil, err
	}
	return commands, commands.Record(record)
}

// submit uploads a job, computes it, and runs the commands that deliver its results.
func (s *submitter) submit(ctx context.Context, job *backend.Job, upload, delivery vk.Commands) error {
	if job.Trace != nil || s.sequence.Work() > s.slot.backend.pace.allowance() {
		return s.submitInPieces(ctx, job, upload, delivery)
	}
	start := time.Now()
	if err := upload.Submit(0, s.slot.uploaded); err != nil {
		return err
	}
	if err := s.compute.Submit(s.slot.uploaded, s.slot.computed); err != nil {
		return err
	}
	if err := delivery.Submit(s.slot.computed, 0); err != nil {
		return err
	}
	// Waiting first for what ends last lets the thread sleep only once.
	for _, commands := range [...]vk.Commands{delivery, s.compute, upload} {
		if err := commands.Wait(ctx); err != nil {
			return err
		}
	}
	if err := s.measure(s.compute, s.times, s.sequence.Work(), start); err != nil {
		return err
	}
	copy(job.Times, s.times)
	return nil
}

// measure reads the times of commands that have ended, and tells the pace.
func (s *submitter) measure(commands vk.Commands, times []time.Duration, work int64, submitted time.Time) error {
	if err := commands.Intervals(times); err != nil {
		return err
	}
	var took time.Duration
	for _, t := range times {
		took += t
	}
	if took == 0 { // The queue has no clock.
		took = time.Since(submitted)
	}
	s.slot.backend.pace.observe(work, took)
	return nil
}

// submitInPieces is for a pass that would take too long at once, and for one that is traced: later stages overwrite
// what earlier ones wrote.
func (s *submitter) submitInPieces(ctx context.Context, job *backend.Job, upload, delivery vk.Commands) (err error) {
	if s.pieces == nil {
		if s.pieces, err = s.newCommands(vk.Compute); err != nil {
			return err
		}
	}
	if err := upload.Submit(0, s.slot.uploaded); err != nil {
		return err
	}
	clear(job.Times)
	wait := s.slot.uploaded
	var at program.Cursor
	for at.Stage < len(job.Pass.Stages) {
		stage := at.Stage
		pieces := s.nextPieces(&at, job.Trace != nil)
		var signal vk.Semaphore
		if at.Stage == len(job.Pass.Stages) {
			signal = s.slot.computed
		}
		if err := s.runPieces(ctx, job, pieces, wait, signal); err != nil {
			return err
		}
		wait = 0 // Only the first submission waits for the upload.
		if job.Trace != nil && at.Stage > stage {
			if err := s.trace(ctx, job, &job.Pass.Stages[stage]); err != nil {
				return err
			}
		}
	}
	if err := vk.Run(ctx, delivery, s.slot.computed); err != nil {
		return err
	}
	return upload.Wait(ctx)
}

// nextPieces fills one submission, with at most one piece of each stage.
func (s *submitter) nextPieces(at *program.Cursor, oneStage bool) (pieces []program.Piece) {
	left := s.slot.backend.pace.allowance()
	for {
		piece := s.sequence.NextPiece(at, left)
		pieces = append(pieces, piece)
		left -= piece.Work
		full := left <= 0 || at.Stage == piece.Stage
		if full || oneStage || at.Stage == len(s.sequence.Pass.Stages) {
			return pieces
		}
	}
}

func (s *submitter) runPieces(
	ctx context.Context, job *backend.Job, pieces []program.Piece, wait, signal vk.Semaphore,
) error {
	if err := s.pieces.Record(func(r vk.Recorder) { s.sequence.RecordPieces(r, s.slot.device, pieces) }); err != nil {
		return err
	}
	start := time.Now()
	if err := s.pieces.Submit(wait, signal); err != nil {
		return err
	}
	if err := s.pieces.Wait(ctx); err != nil {
		return err
	}
	var work int64
	for _, piece := range pieces {
		work += piece.Work
	}
	if err := s.measure(s.pieces, s.times[:len(pieces)], work, start); err != nil || job.Times == nil {
		return err
	}
	for i, piece := range pieces {
		job.Times[piece.Stage] += s.times[i]
	}
	return nil
}

func (s *submitter) trace(ctx context.Context, job *backend.Job, stage *plan.Stage) error {
	buffer, offset := s.sequence.Locate(stage.Output, s.slot.device)
	output, err := vk.Read(ctx, s.slot.backend.program.Device.Device, buffer, offset, stage.Output.Bytes)
	if err != nil {
		return err
	}
	job.Trace(stage, output)
	return nil
}
