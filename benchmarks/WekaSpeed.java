import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

import weka.classifiers.Classifier;
import weka.core.AdditionalMeasureProducer;
import weka.core.Instances;

/**
 * Arguments: an ARFF file, a classifier's class, and the numbers of warming and of timed fits.
 * Prints the median CPU seconds of a fit at the classifier's defaults, and its number of rules.
 * Only the fitting thread counts, so compiling and collecting garbage cost Weka nothing.
 */
public class WekaSpeed {
    public static void main(String[] args) throws Exception {
        Instances rows = new Instances(new FileReader(args[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        double[] seconds = new double[Integer.parseInt(args[3])];
        Classifier model = null;
        for (int fit = -Integer.parseInt(args[2]); fit < seconds.length; fit++) {
            model = (Classifier) Class.forName(args[1]).getConstructor().newInstance();
            long start = clock.getCurrentThreadCpuTime();
            model.buildClassifier(rows);
            if (fit >= 0) {
                seconds[fit] = (clock.getCurrentThreadCpuTime() - start) / 1e9;
            }
        }
        Arrays.sort(seconds);
        double rules = ((AdditionalMeasureProducer) model).getMeasure("measureNumRules");
        System.out.println(seconds[seconds.length / 2] + " " + (int) rules);
    }
}
