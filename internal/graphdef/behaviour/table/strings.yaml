define:
  has_string(dtypes): any(i, len(dtypes), dtypes[i] == string)

behaviours:
  - id: substr-negative
    ops: [Substr]
    when: may_hold("negative", pos)
    before: Rejects a negative position.
    after: Counts it from the end.
    changed_in: "1.12"
    fails: before
    inputs: A negative position.
    certain: is_constant(pos)
    witness: substr-negative

  - id: substr-at-end
    ops: [Substr]
    before: Rejects a position at the end of the string.
    after: Gives an empty string.
    changed_in: "1.5"
    fails: before
    inputs: A position equal to the length.
    witness: substr-at-end

  - id: substr-broadcast
    ops: [Substr]
    when: rank(pos) != 0 && !same_shape(input, pos) && (rank(input) != 1 || rank(pos) != 1)
    before: Merges the axes that broadcast alike, so the result can lose a rank.
    after: Gives the broadcast shape.
    changed_in: "2.11"
    inputs: Strings and positions of different shapes, with an axis of size 1 in both.
    witness: substr-broadcast

  - id: format-quotes
    ops: [StringFormat]
    when: has_string(T)
    before: Prints strings bare.
    after: Puts them in quotes.
    changed_in: "1.14"
    witness: format-quotes

  - id: format-unicode
    ops: [StringFormat]
    when: has_string(T)
    before: Escapes each byte beyond ASCII.
    after: Prints UTF-8 as it is.
    changed_in: "2.4"
    inputs: A string that is not ASCII.
    witness: format-unicode

  - id: number-plus-sign
    ops: [StringToNumber]
    when: is_integer(out_type)
    before: Rejects a plus sign before an integer.
    after: Takes it.
    changed_in: "2.19"
    fails: before
    inputs: A leading plus sign.
    witness: number-plus-sign

  - id: unicode-noncharacters
    ops: [UnicodeEncode]
    before: Treats a noncharacter as an error.
    after: Encodes it.
    since: "2.1"
    changed_in: "2.20"
    inputs: A noncharacter, such as U+FFFF.
    witness: unicode-noncharacters

  - id: decode-raw-complex
    ops: [DecodeRaw]
    when: '!little_endian && is_complex(out_type)'
    before: Reverses all the bytes of a big-endian complex number, which swaps its parts.
    after: Reverses each part.
    changed_in: "2.2"
    witness: decode-raw-complex

  - id: decode-raw-empty
    ops: [DecodeRaw]
    before: Gives one number that is not set for an empty string.
    after: Gives no numbers.
    since: "1.2"
    changed_in: "1.6"
    fails: before
    inputs: Empty strings.
    witness: decode-raw-empty

  - id: fingerprint-empty
    ops: [Fingerprint]
    when: dim(data, 0) <= 0
    before: Crashes on an empty batch.
    after: Gives no fingerprints.
    changed_in: "2.4"
    fails: before
    inputs: An empty batch.
    certain: dim(data, 0) == 0
    witness: fingerprint-empty

  - id: ctc-log-probability
    ops: [CTCBeamSearchDecoder]
    when: used(3 * top_paths)
    before: Leaves the softmax's divisor out of the log probability, which can be above 0.
    after: Gives that of the softmax.
    changed_in: "1.11"
    inputs: The log probability, and not the paths.
    witness: ctc-log-probability

  - id: ctc-early-log-probability
    ops: [CTCBeamSearchDecoder]
    when: used(3 * top_paths)
    before: Gives a log probability that is on a scale of its own.
    after: Gives another.
    changed_in: "1.3"
    inputs: The log probability, and not the paths.
    witness: ctc-log-probability

  - id: csv-scalar-defaults
    ops: [DecodeCSV]
    when: any(i, len(record_defaults), rank(record_defaults[i]) < 1)
    before: Needs a vector for each default.
    after: Takes a scalar too.
    changed_in: "1.12"
    fails: before
    inputs: A scalar for a default.
    certain: any(i, len(record_defaults), rank(record_defaults[i]) == 0)
    witness: csv-scalar-defaults

  - id: padded-raw-rows
    ops: [DecodePaddedRaw]
    when: '!one_of(out_type, uint8, int8)'
    before: Writes each row after the first to the wrong place, for a dtype wider than a byte.
    after: Writes it to its own row.
    changed_in: "2.1"
    fails: before
    inputs: More than one string.
    witness: padded-raw-rows

  - id: ngrams-empty-row
    ops: [StringNGrams]
    when: pad_width != 0
    before: Crashes on a sequence with no tokens, if it pads.
    after: Gives the n-grams of the padding.
    changed_in: "2.1"
    fails: before
    inputs: An empty sequence among others.
    witness: ngrams-empty-row

  - id: number-long-forms
    ops: [StringToNumber]
    when: is_float(out_type)
    before: Rejects the word infinity, and a float of 32 characters or more.
    after: Takes them.
    since: "1.9"
    changed_in: "2.19"
    fails: before
    inputs: The word infinity, or a very long number.
    witness: number-long-forms

  - id: unicode-13-scripts
    ops: [UnicodeScript]
    before: Does not know the scripts that Unicode 13 added.
    after: Knows them.
    changed_in: "2.5"
    inputs: A recent character, such as U+16FE4.
    witness: unicode-13-scripts

  - id: unicode-15-scripts
    ops: [UnicodeScript]
    before: Does not know the scripts that Unicode 15 added.
    after: Knows them.
    changed_in: "2.22"
    inputs: A recent character, such as U+11F00.
    witness: unicode-15-scripts
