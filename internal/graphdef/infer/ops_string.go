package infer

// stringOps work on text, and read and write files.
func stringOps() family {
	return family{
		`AsString DecodeBase64 DecodeCompressed DecodeJSONExample EncodeBase64 RegexFullMatch RegexReplace
		StaticRegexFullMatch StaticRegexReplace StringLower StringStrip StringToNumber StringUpper UnicodeScript
		UnicodeTranscode DecodeCSV`: each(like(0)),
		"StringLength StringToHashBucket StringToHashBucketFast StringToHashBucketStrong": each(like(0)).counting(),
		"Substr":          each(broadcastInputs),
		"StringJoin":      each(sameOrScalar),
		"ReduceJoin":      each(reduceJoin),
		"DecodeRaw":       each(func(c *context) Shape { return c.in(0).then(Unknown) }),
		"DecodePaddedRaw": each(func(c *context) Shape { return c.in(0).then(quotient(c.size(1), c.width("out_type"))) }),
		"Fingerprint":     each(func(c *context) Shape { return Shaped(c.dim(0, 0), Unknown) }),

		"StringSplit StringSplitV2":              shapes(fixed(Unknown, 2), vector, fixed(2)),
		"StringNGrams":                           shapes(vector, like(1)),
		"UnicodeDecode UnicodeDecodeWithOffsets": each(vector),
		"UnicodeEncode":                          each(func(c *context) Shape { return Shaped(difference(c.dim(1, 0), 1)) }),

		`StringFormat SerializeTensor ReadFile ShardedFilename ShardedFilespec ScalarSummary HistogramSummary ImageSummary
		AudioSummary AudioSummaryV2 TensorSummary TensorSummaryV2 MergeSummary Timestamp`: each(scalar),
		"MatchingFiles": each(vector),
	}
}

// reduceJoin leaves out an empty list of axes, which early releases read as all.
func reduceJoin(c *context) Shape {
	if c.in(1).MayBeEmpty() && !c.flag("keep_dims") && c.in(0).Rank() != 0 {
		return Shape{}
	}
	if c.in(1).MayBeEmpty() {
		return OfRank(c.in(0).Rank())
	}
	return reduced(c)
}
