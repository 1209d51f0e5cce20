package postgres

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestWritersThatArriveDuringACommitShareTheNext(t *testing.T) {
	for rowBytes, expected := range map[int][]int{1: {1, maxGroupRows, 2}, maxGroupBytes / 1000 * 2: {1, 501, 501, 24}} {
		synctest.Test(t, func(t *testing.T) {
			var groupSizes []int
			unblock := make(chan struct{})
			committer := NewGroupCommitter(func(_ context.Context, rows []int) ([]int, error) {
				<-unblock
				groupSizes = append(groupSizes, len(rows))
				return MapSlice(rows, func(row *int) int { return -*row }), nil
			}, func(int) int { return rowBytes })
			for row := range maxGroupRows + 3 {
				go func() {
					if result, err := committer.Write(row); result != -row || err != nil {
						t.Errorf("row %d: got %d, %v", row, result, err)
					}
				}()
				synctest.Wait()
			}
			close(unblock)
			synctest.Wait()
			if !slices.Equal(groupSizes, expected) {
				t.Errorf("rows of %d bytes: got groups of %v, expected %v", rowBytes, groupSizes, expected)
			}
		})
	}
}

func TestCommitIsAttemptedThreeTimes(t *testing.T) {
	for failureCount, expectsError := range map[int]bool{2: false, 3: true} {
		attemptCount := 0
		committer := NewGroupCommitter(func(_ context.Context, rows []int) ([]int, error) {
			attemptCount++
			if attemptCount <= failureCount {
				return nil, errors.New("connection lost")
			}
			return rows, nil
		}, nil)
		if _, err := committer.Write(1); (err != nil) != expectsError {
			t.Errorf("after %d failures: got error %v", failureCount, err)
		}
	}
}
