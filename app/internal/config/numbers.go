package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
)

var (
	numeral   = regexp.MustCompile(`[\d.,]+(?:['’_\p{Zs}]\d[\d.,]*)*`)
	ambiguous = regexp.MustCompile(`^([1-9]\d{0,2})[.,](\d{3})$`)
	fraction  = regexp.MustCompile(`^(\d*\.?\d*|\d+,\d+)$`)
	grouped   = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?$`)
)

// plainNumbers respells the numbers in text as Go reads them. It refuses one whose meaning depends on the country.
func plainNumbers(text string) (plain string, err error) {
	plain = numeral.ReplaceAllStringFunc(text, func(number string) string {
		switch parts := ambiguous.FindStringSubmatch(number); {
		case parts != nil:
			small, _ := strconv.ParseFloat(parts[1]+"."+parts[2], 64)
			spelt := fmt.Sprint(small)
			if ambiguous.MatchString(spelt) {
				spelt += "0"
			}
			err = fmt.Errorf("%q is ambiguous, since commas and points mark both thousands and fractions; write the number as %s or as %s", text, parts[1]+parts[2], spelt)
		case fraction.MatchString(number):
			return strings.Replace(number, ",", ".", 1)
		case grouped.MatchString(number):
			return strings.ReplaceAll(number, ",", "")
		default:
			err = fmt.Errorf("%q has separators in it; write a number with digits and at most one decimal point, such as 1500 or 1.5", text)
		}
		return number
	})
	return plain, err
}

func positive(text, _ string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, isNot(text, "a whole number above 0, in digits alone")
	}
	return n, nil
}

func megabytes(text, _ string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return 0, isNot(text, "a whole number of megabytes, in digits alone, or 0 for no check")
	}
	return int(n), nil
}

func recordFPS(text, _ string) (int, error) {
	rate, err := recording.ParseRate(text)
	return rate, withOddCharacter(err, text)
}

func diskLimit(text, _ string) (int64, error) {
	plain, err := plainNumbers(text)
	if err != nil {
		return 0, err
	}
	bytes, err := humanize.ParseBytes(plain)
	if err != nil || bytes < humanize.MByte || bytes > math.MaxInt64 {
		return 0, isNot(text, "a size of at least 1MB, such as 500MB or 2GiB")
	}
	return int64(bytes), nil
}

func minutes(text, _ string) (time.Duration, error) {
	plain, err := plainNumbers(text)
	if err != nil {
		return 0, err
	}
	d, err := time.ParseDuration(plain + "m")
	if _, notNumber := strconv.ParseFloat(plain, 64); err != nil || notNumber != nil || d < 0 {
		return 0, isNot(text, "a number of minutes, or 0 for never")
	}
	return d, nil
}

// ParseTTL accepts Go's durations, and days.
func ParseTTL(text string) (time.Duration, error) {
	plain, err := plainNumbers(strings.TrimSpace(text))
	if err != nil {
		return 0, err
	}
	if days, err := strconv.ParseFloat(strings.TrimSuffix(plain, "d"), 64); err == nil && strings.HasSuffix(plain, "d") {
		plain = fmt.Sprintf("%fh", 24*days)
	}
	d, err := time.ParseDuration(plain)
	if err != nil || d <= 0 {
		return 0, isNot(text, "a duration above 0, such as 90m, 12h or 7d")
	}
	return d, nil
}

func ttl(text, _ string) (time.Duration, error) { return ParseTTL(text) }

func ttlOrNever(text, _ string) (time.Duration, error) {
	if zero, err := time.ParseDuration(text); err == nil && zero == 0 {
		return 0, nil
	}
	return ParseTTL(text)
}
