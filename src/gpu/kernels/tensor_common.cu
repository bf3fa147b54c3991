// f32 products on Hopper's tensor cores; docs/linear-algebra.md has the method and its error.
//
// The halves of A and of B lie in scratch memory as the tensor cores will read them: for each TILE
// lines and each PIECE of k, the high halves and then the low ones. A line is 128 bytes there,
// whose 16-byte chunks are swapped about by the low three bits of its number.

#define TILE 128
#define PIECE 64
#define HALVES_BYTES (TILE * PIECE * 2)
/// The lines that one group splits.
#define BLOCK 16

/// What a line was divided by, and the inverse of its mean square after that; 0 if all zeros.
typedef float2 LineFacts;

/// The least that any of BLOCK lines has.
struct BlockFacts {
  /// Elements within a factor of 256 to 512 of the line's largest. 0 if it cannot be scaled.
  int large;
  /// Bits from the line's highest to its lowest, up to 23.
  int bits;
};

/// Mirrors Halves in gpu/gemm_tensor.cpp: offsets into the scratch memory.
struct Halves {
  i64 pieces;
  i64 facts;
  i64 blocks;
};

/// Mirrors TensorArguments. The scratch memory begins with a mark for each tile.
struct TensorArguments {
  Arguments product;
  Halves a, b;
};
