package dev.gyre.runtime.tensor;

import dev.gyre.runtime.HostKernel;
import dev.gyre.runtime.Workers;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A contraction on the CPU. Each item of the parallel loop owns a tile of C. For one stretch of k after another it packs
 * the parts of A and B that the tile needs, whatever their strides, and multiplies those from the caches. So there are
 * no transposes, and the order of additions does not depend on the number of threads.
 *
 * <p>A complex product is the sum of up to four real ones, of real and imaginary parts, each times a power of i.
 */
final class HostContraction implements HostKernel {
    // A's panel stays in a 1 MiB L2 cache, and a strip of B's in L1.
    private static final int MOST_ROWS = 258;
    private static final int MOST_COLUMNS = 512;
    private static final int LEAST_SIDE = 48;

    private final BoundContraction job;
    private final Nest nest;

    HostContraction(BoundContraction job) {
        this.job = job;
        nest = job.nest();
    }

    @Override
    public void run(Workers workers) {
        long m = nest.m().size();
        long n = nest.n().size();
        long batch = nest.batch().size();
        long down = Math.ceilDiv(m, MOST_ROWS);
        long across = Math.ceilDiv(n, MOST_COLUMNS);
        // Smaller tiles, until the threads can share them evenly.
        for (int threads = workers.count();
                batch * down * across < 4L * threads
                        && batch * down * across % threads != 0
                        && Math.max(m / down, n / across) >= 2 * LEAST_SIDE; ) {
            if (m / down > n / across) {
                down++;
            } else {
                across++;
            }
        }
        int height = Panels.passHeight(job.arithmetic());
        int rows = (int) Math.ceilDiv(Math.ceilDiv(m, down), height) * height;
        int pass = Panels.passWidth(job.arithmetic());
        int columns = (int) Math.ceilDiv(Math.ceilDiv(n, across), pass) * pass;
        long tilesDown = Math.ceilDiv(m, rows);
        long tilesAcross = Math.ceilDiv(n, columns);
        @Nullable Tile[] tiles = new Tile[workers.count()];
        workers.forEach(batch * tilesDown * tilesAcross, (worker, item) -> {
            Tile tile = tiles[worker];
            if (tile == null) {
                tile = new Tile(rows, columns);
                tiles[worker] = tile;
            }
            long row = item / tilesAcross % tilesDown * rows;
            long column = item % tilesAcross * columns;
            tile.compute(item / tilesAcross / tilesDown, row, (int) Math.min(rows, m - row), column, (int)
                    Math.min(columns, n - column));
        });
    }

    /** One worker's arrays. */
    private final class Tile {
        private final Panels<?> panels;
        private final IndexOffsets rowsOfA;
        private final IndexOffsets columnsOfB;
        private final IndexOffsets rowsOfC;
        private final IndexOffsets columnsOfC;
        private final IndexOffsets depth = new IndexOffsets(Panels.DEPTH);
        private final MemorySegment a = job.a().span().segment();
        private final MemorySegment b = job.b().span().segment();
        private final MemorySegment c = job.c().span().segment();
        private final int partsA = job.a().arithmetic() == NumberKind.C128 ? 2 : 1;
        private final int partsB = job.b().arithmetic() == NumberKind.C128 ? 2 : 1;

        Tile(int rows, int columns) {
            panels = switch (job.arithmetic()) {
                case F32 -> new FloatPanels(rows, columns);
                case I64 -> new LongPanels(rows, columns);
                case F64, C128 -> new DoublePanels(rows, columns, job.arithmetic() == NumberKind.C128);
            };
            rowsOfA = new IndexOffsets(rows);
            columnsOfB = new IndexOffsets(columns);
            rowsOfC = new IndexOffsets(rows);
            columnsOfC = new IndexOffsets(columns);
        }

        void compute(long batch, long row, int rows, long column, int columns) {
            rowsOfA.set(nest.m(), row, rows, Axis::a, partsA);
            columnsOfB.set(nest.n(), column, columns, Axis::b, partsB);
            rowsOfC.set(nest.m(), row, rows, Axis::c, 1);
            columnsOfC.set(nest.n(), column, columns, Axis::c, 1);
            long originA = (job.a().origin() + nest.batch().offset(batch, Axis::a)) * partsA;
            long originB = (job.b().origin() + nest.batch().offset(batch, Axis::b)) * partsB;
            long originC = job.c().origin() + nest.batch().offset(batch, Axis::c);
            for (int partA = 0; partA < partsA; partA++) {
                for (int partB = 0; partB < partsB; partB++) {
                    sum(originA + partA, originB + partB);
                    Factor alpha = job.alpha();
                    for (int power = 0; power < partA + partB; power++) {
                        alpha = alpha.timesI();
                    }
                    panels.store(c, originC, rowsOfC, columnsOfC, alpha, partA + partB == 0 ? job.beta() : Factor.ONE);
                }
            }
        }

        private void sum(long originA, long originB) {
            panels.clearSums();
            long k = nest.k().size();
            for (long first = 0; first < k; first += Panels.DEPTH) {
                int count = (int) Math.min(Panels.DEPTH, k - first);
                depth.set(nest.k(), first, count, Axis::a, partsA);
                panels.packA(a, originA, rowsOfA, depth);
                depth.set(nest.k(), first, count, Axis::b, partsB);
                panels.packB(b, originB, depth, columnsOfB);
                panels.multiply(rowsOfA.count, columnsOfB.count, count);
            }
        }
    }
}
