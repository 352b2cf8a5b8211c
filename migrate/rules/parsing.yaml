# The parsers of examples, whose first versions take a batch and nothing else.
format: 1

define:
  both(a, b): each(i, len(a) + len(b), choose(i < len(a), a[i], b[i - len(a)]))
  # How many leading axes to take off the results again.
  added(): 1 - choose(rank(serialized) < 0, Rank(serialized), rank(serialized))
  unbatched(dense): each(i, len(dense), choose(rank(serialized) == 1, dense[i], Reshape(dense[i], Shape(dense[i])[added():])))
  unbatched_sparse(n, indices, values, shapes): >-
    both(both(each(i, n, Slice(indices[i], list(0, added()), list(-1, -1))), each(i, n, values[i])), each(i, n, shapes[i][added():]))

rules:
  - id: parse-example-any-rank
    doc: Parses a scalar as a batch of one, and ragged features as sparse ones.
    op: ParseExampleV2
    when: rank(serialized) != 1 || len(ragged_value_types) > 0
    let:
      ragged: len(ragged_value_types)
      parsed: >-
        ParseExample{sparse_types: both(sparse_types, ragged_value_types), dense_shapes: dense_shapes}(
          flat(serialized), flat(names), both(each(i, num_sparse, sparse_keys[i]), each(i, ragged, ragged_keys[i])),
          each(i, len(dense_defaults), dense_keys[i]), dense_defaults)
      sparse: unbatched_sparse(num_sparse, parsed.sparse_indices, parsed.sparse_values, parsed.sparse_shapes)
      # A scalar has no splits at all.
      splits: >-
        each(i, ragged, cast(splits_of(tally(first_column(parsed.sparse_indices[num_sparse + i]), Size(serialized)))[:(Size(serialized) + 1) * (1 - added())],
          ragged_split_types[i]))
    become: IdentityN(both(both(sparse, unbatched(parsed.dense_values)), both(each(i, ragged, parsed.sparse_values[num_sparse + i]), splits)))

  - id: parse-sequence-example
    doc: Turns constant keys into the attrs of ParseSequenceExample.
    op: ParseSequenceExampleV2
    require:
      - that: len(context_ragged_value_types) == 0 && len(feature_list_ragged_value_types) == 0
        else: ParseSequenceExample has no ragged features
    let:
      keys: value(feature_list_dense_keys)
      optional: value(feature_list_dense_missing_assumed_empty)
      parsed: >-
        ParseSequenceExample{
          feature_list_dense_missing_assumed_empty: fold(found, i, len(keys), list(), choose(optional[i], both(found, list(keys[i])), found)),
          context_sparse_keys: value(context_sparse_keys), context_dense_keys: value(context_dense_keys),
          feature_list_sparse_keys: value(feature_list_sparse_keys), feature_list_dense_keys: keys,
          Ncontext_sparse: Ncontext_sparse, Ncontext_dense: len(context_dense_defaults),
          Nfeature_list_sparse: Nfeature_list_sparse, Nfeature_list_dense: Nfeature_list_dense,
          context_sparse_types: context_sparse_types, context_dense_shapes: context_dense_shapes,
          feature_list_sparse_types: feature_list_sparse_types, feature_list_dense_types: feature_list_dense_types,
          feature_list_dense_shapes: feature_list_dense_shapes}(flat(serialized), flat(debug_name), context_dense_defaults)
      context: >-
        both(unbatched_sparse(Ncontext_sparse, parsed.context_sparse_indices, parsed.context_sparse_values, parsed.context_sparse_shapes),
          unbatched(parsed.context_dense_values))
      sparse: >-
        unbatched_sparse(Nfeature_list_sparse, parsed.feature_list_sparse_indices, parsed.feature_list_sparse_values, parsed.feature_list_sparse_shapes)
    become: IdentityN(both(both(context, sparse), unbatched(both(parsed.feature_list_dense_values, parsed.feature_list_dense_lengths))))
