package dev.gyre.cli;

import dev.gyre.runtime.DeviceInfo;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.tensor.Contraction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "devices", description = "List the devices, and say why a GPU is not usable.")
final class DevicesCommand extends Subcommand {
    @Override
    void run(Terminal terminal) throws IOException {
        List<DeviceInfo> devices = Devices.list();
        List<String> lines = new ArrayList<>();
        for (DeviceInfo device : devices) {
            lines.add("%-8s%s".formatted(device.name(), device.description()));
            device.problem().ifPresent(problem -> lines.add("        not usable: " + problem));
            if (device.isUsable() && device.name().startsWith("cuda")) {
                lines.add("        contraction: " + Contraction.gpuImplementation());
            }
        }
        devices.stream()
                .filter(DeviceInfo::isUsable)
                .findFirst()
                .ifPresent(best -> lines.add("--device auto takes " + best.name() + "."));
        terminal.print(lines);
    }
}
