package graph

import (
	"slices"
	"strings"
)

// contribOps lists, by module, the ops of TensorFlow 1's tf.contrib that models
// commonly hold.
var contribOps = []struct{ module, ops string }{
	{"rnn", "BlockLSTM BlockLSTMGrad LSTMBlockCell LSTMBlockCellGrad GRUBlockCell GRUBlockCellGrad"},
	{"seq2seq", "GatherTree"},
	{"image", "ImageProjectiveTransform ImageProjectiveTransformV2 AdjustHsvInYiq BipartiteMatch ImageConnectedComponents SingleImageRandomDotStereograms"},
	{"resampler", "Resampler ResamplerGrad"},
	{"layers", "SparseFeatureCross SparseFeatureCrossV2"},
	{"tensorrt", "TRTEngineOp"},
	{"fused_conv", "FusedConv2DBiasActivation"},
	{"ffmpeg", "DecodeAudio DecodeAudioV2 EncodeAudio EncodeAudioV2 DecodeVideo"},
	{"factorization", "KmeansPlusPlusInitialization KMC2ChainInitialization NearestNeighbors WALSComputePartialLhsAndRhs MaskedMatmul"},
	{"tensor_forest", "DecisionTreeResourceHandleOp FertileStatsResourceHandleOp TreePredictionsV4 CreateTreeVariable TreeSize ReinterpretStringToFloat"},
	{"boosted_trees", "DecisionTreeEnsembleResourceHandleOp GradientTreesPrediction QuantileStreamResourceHandleOp"},
	{"framework", "ZeroInitializer ZeroVarInitializer"},
	{"memory_stats", "BytesInUse BytesLimit MaxBytesInUse"},
	{"text", "SkipGramGenerateCandidates"},
	{"periodic_resample", "PeriodicResample"},
	{"reduce_slice_ops", "ReduceSliceSum ReduceSliceProd ReduceSliceMax ReduceSliceMin"},
}

// contribModule returns the module of tf.contrib that has an op, or "".
func contribModule(op string) string {
	for _, entry := range contribOps {
		if strings.Contains(entry.ops, op) && slices.Contains(strings.Fields(entry.ops), op) {
			return entry.module
		}
	}
	return ""
}
