package dev.gyre.tfhe.scan;

import java.util.List;

/**
 * What a scan reads of a joined table. Each row names so many of that table's rows, its <em>partners</em>, and gets these
 * leaves of each.
 *
 * @param planes how many planes a stripe of that table has. The leaves number them from 0
 */
public record JoinedLeaves(int planes, List<Leaf> leaves, int partners) {
    public JoinedLeaves {
        leaves = List.copyOf(leaves);
        if (leaves.isEmpty() || partners < 1) {
            throw new IllegalArgumentException(
                    "no join has " + leaves.size() + " leaves and " + partners + " partners");
        }
    }
}
